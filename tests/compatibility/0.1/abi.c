/* Every constant and struct of abi.h, on x86-64. A struct that has `size` may grow at its end. */
#include <riffle/abi.h>
#include <stddef.h>

#define VALUE(name, value) _Static_assert((name) == (value), #name " is frozen")
#define FIXED(type, bytes) _Static_assert(sizeof(type) == (bytes), #type " cannot grow")
#define GROWS(type, bytes) _Static_assert(sizeof(type) >= (bytes), #type " cannot shrink")
#define MEMBER(type, name, offset, ...)                                                       \
  _Static_assert(offsetof(type, name) == (offset) &&                                          \
                     __builtin_types_compatible_p(__typeof__(((type*)0)->name), __VA_ARGS__), \
                 #type "." #name " is frozen")

const char* const riffle_services[] = {RIFFLE_FIELDS_SERVICE, RIFFLE_SETUP_SERVICE,
                                       RIFFLE_STRATEGY_SERVICE, RIFFLE_ORACLE_SERVICE,
                                       RIFFLE_WINDOW_SERVICE};
RIFFLE_EXPORT const riffle_library* riffle_plugin_entry(void) { return NULL; }
_Static_assert(RIFFLE_ABI_VERSION >= 1, "a version never falls");

VALUE(ARROW_FLAG_DICTIONARY_ORDERED, 1);
VALUE(ARROW_FLAG_NULLABLE, 2);
VALUE(ARROW_FLAG_MAP_KEYS_SORTED, 4);
VALUE(RIFFLE_NONE, -1);
VALUE(RIFFLE_MISSING, 0);
VALUE(RIFFLE_BOOL, 1);
VALUE(RIFFLE_INTEGER, 2);
VALUE(RIFFLE_REAL, 3);
VALUE(RIFFLE_TEXT, 4);
VALUE(RIFFLE_BYTES, 5);
VALUE(RIFFLE_TIME, 6);
VALUE(RIFFLE_LIST, 7);
VALUE(RIFFLE_FAULT_INTERNAL, 1);
VALUE(RIFFLE_FAULT_BAD_INPUT, 2);
VALUE(RIFFLE_TABLE_DETAIL, 1);
VALUE(RIFFLE_TABLE_TRUTH, 2);
VALUE(RIFFLE_COLUMN_INTEGER, 1);
VALUE(RIFFLE_COLUMN_MEASURED, 2);
VALUE(RIFFLE_FALSE, 0);
VALUE(RIFFLE_TRUE, 1);
VALUE(RIFFLE_ERROR, 2);
VALUE(RIFFLE_PENDING, 3);
VALUE(RIFFLE_BLOCKED, 4);
VALUE(RIFFLE_KNOWS_TRUTH, 1);
VALUE(RIFFLE_SELECTS_QUERIES, 2);
VALUE(RIFFLE_ENDS_WINDOWS, 4);
VALUE(RIFFLE_ROWS, 0);
VALUE(RIFFLE_NOT_YET, 1);
VALUE(RIFFLE_END, 2);
VALUE(RIFFLE_END_OF_WINDOW, 3);
VALUE(RIFFLE_END_OF_WARMUP, 4);
VALUE(RIFFLE_FOR_ANSWER, 0);
VALUE(RIFFLE_FOR_PROBE, 1);
VALUE(RIFFLE_FOR_CALIBRATION, 2);
VALUE(RIFFLE_ALL_CHANGED, 0);
VALUE(RIFFLE_CHANGED, 1);
VALUE(RIFFLE_SUSPECT, 2);
VALUE(RIFFLE_CLEARED, 3);
VALUE(RIFFLE_FROM_DEFAULT, 0);
VALUE(RIFFLE_FROM_WORKLOAD, 1);
VALUE(RIFFLE_FROM_CALIBRATION, 2);
VALUE(RIFFLE_FROM_EXPERIMENT, 3);
VALUE(RIFFLE_WINDOW_WARMUP, 1);
VALUE(RIFFLE_WINDOW_WALL_CLOCK, 2);
VALUE(RIFFLE_WINDOW_FINISHES, 4);
VALUE(RIFFLE_WORKLOAD, 0);
VALUE(RIFFLE_FILTER, 1);
VALUE(RIFFLE_ORDERER, 2);
VALUE(RIFFLE_MONITOR, 3);
VALUE(RIFFLE_UPDATER, 4);
VALUE(RIFFLE_SHEDDER, 5);
VALUE(RIFFLE_LOADER, 100);
VALUE(RIFFLE_PARAM_REQUIRED, 1);
VALUE(RIFFLE_PARAM_LIST, 2);
VALUE(RIFFLE_PARAM_RANGE, 4);
VALUE(RIFFLE_PARAM_PATH, 8);
VALUE(RIFFLE_PARAM_MIN_EXCLUDED, 16);
VALUE(RIFFLE_PARAM_MAX_EXCLUDED, 32);
VALUE(RIFFLE_ORACLE, 1);

FIXED(struct ArrowSchema, 72);
MEMBER(struct ArrowSchema, format, 0, const char*);
MEMBER(struct ArrowSchema, name, 8, const char*);
MEMBER(struct ArrowSchema, metadata, 16, const char*);
MEMBER(struct ArrowSchema, flags, 24, int64_t);
MEMBER(struct ArrowSchema, n_children, 32, int64_t);
MEMBER(struct ArrowSchema, children, 40, struct ArrowSchema**);
MEMBER(struct ArrowSchema, dictionary, 48, struct ArrowSchema*);
MEMBER(struct ArrowSchema, release, 56, void (*)(struct ArrowSchema*));
MEMBER(struct ArrowSchema, private_data, 64, void*);

FIXED(struct ArrowArray, 80);
MEMBER(struct ArrowArray, length, 0, int64_t);
MEMBER(struct ArrowArray, null_count, 8, int64_t);
MEMBER(struct ArrowArray, offset, 16, int64_t);
MEMBER(struct ArrowArray, n_buffers, 24, int64_t);
MEMBER(struct ArrowArray, n_children, 32, int64_t);
MEMBER(struct ArrowArray, buffers, 40, const void**);
MEMBER(struct ArrowArray, children, 48, struct ArrowArray**);
MEMBER(struct ArrowArray, dictionary, 56, struct ArrowArray*);
MEMBER(struct ArrowArray, release, 64, void (*)(struct ArrowArray*));
MEMBER(struct ArrowArray, private_data, 72, void*);

FIXED(riffle_value, 40);
MEMBER(riffle_value, type, 0, int32_t);
MEMBER(riffle_value, integer, 8, int64_t);
MEMBER(riffle_value, real, 16, double);
MEMBER(riffle_value, data, 24, const void*);
MEMBER(riffle_value, length, 32, int64_t);

FIXED(riffle_lists, 16);
MEMBER(riffle_lists, offsets, 0, const int32_t*);
MEMBER(riffle_lists, values, 8, const int32_t*);

FIXED(riffle_table_column, 32);
MEMBER(riffle_table_column, name, 0, const char*);
MEMBER(riffle_table_column, description, 8, const char*);
MEMBER(riffle_table_column, unit, 16, const char*);
MEMBER(riffle_table_column, flags, 24, uint32_t);

GROWS(riffle_table, 40);
MEMBER(riffle_table, size, 0, uint32_t);
MEMBER(riffle_table, flags, 4, uint32_t);
MEMBER(riffle_table, name, 8, const char*);
MEMBER(riffle_table, description, 16, const char*);
MEMBER(riffle_table, columns, 24, const riffle_table_column*);
MEMBER(riffle_table, column_count, 32, int32_t);

GROWS(riffle_host, 80);
MEMBER(riffle_host, size, 0, uint32_t);
MEMBER(riffle_host, context, 8, void*);
MEMBER(riffle_host, label, 16, const char*);
MEMBER(riffle_host, seed, 24, uint64_t);
MEMBER(riffle_host, fail, 32, void (*)(void*, int32_t, const char*, const char*));
MEMBER(riffle_host, warn, 40, void (*)(void*, const char*));
MEMBER(riffle_host, reads_file, 48, void (*)(void*, const char*));
MEMBER(riffle_host, add_table, 56, int32_t (*)(void*, const riffle_table*));
MEMBER(riffle_host, add_row, 64, void (*)(void*, int32_t, int64_t, const double*));
MEMBER(riffle_host, service, 72, const void* (*)(void*, const char*));

GROWS(riffle_result, 72);
MEMBER(riffle_result, size, 0, uint32_t);
MEMBER(riffle_result, outcome, 4, int32_t);
MEMBER(riffle_result, has_cost, 8, int32_t);
MEMBER(riffle_result, cost, 16, double);
MEMBER(riffle_result, value, 24, riffle_value);
MEMBER(riffle_result, message, 64, const char*);

GROWS(riffle_batch, 112);
MEMBER(riffle_batch, size, 0, uint32_t);
MEMBER(riffle_batch, array, 8, struct ArrowArray);
MEMBER(riffle_batch, attachment, 88, void*);
MEMBER(riffle_batch, queries, 96, riffle_lists);

GROWS(riffle_item, 40);
MEMBER(riffle_item, size, 0, uint32_t);
MEMBER(riffle_item, index, 8, int64_t);
MEMBER(riffle_item, row, 16, int64_t);
MEMBER(riffle_item, batch, 24, const riffle_batch*);
MEMBER(riffle_item, schema, 32, const struct ArrowSchema*);

GROWS(riffle_fields_service, 64);
MEMBER(riffle_fields_service, size, 0, uint32_t);
MEMBER(riffle_fields_service, context, 8, void*);
MEMBER(riffle_fields_service, column_count, 16, int32_t);
MEMBER(riffle_fields_service, column_names, 24, const char* const*);
MEMBER(riffle_fields_service, find, 32, int32_t (*)(void*, const char*));
MEMBER(riffle_fields_service, read, 40, void (*)(void*, int32_t, riffle_value*));
MEMBER(riffle_fields_service, feature_count, 48, int32_t);
MEMBER(riffle_fields_service, feature_names, 56, const char* const*);

GROWS(riffle_filter_functions, 40);
MEMBER(riffle_filter_functions, size, 0, uint32_t);
MEMBER(riffle_filter_functions, open, 8, void (*)(void*));
MEMBER(riffle_filter_functions, evaluate, 16, void (*)(void*, const riffle_item*, riffle_result*));
MEMBER(riffle_filter_functions, compute, 24, void (*)(void*, const riffle_item*, riffle_result*));
MEMBER(riffle_filter_functions, start, 32, void (*)(void*));

GROWS(riffle_filter_spec, 72);
MEMBER(riffle_filter_spec, size, 0, uint32_t);
MEMBER(riffle_filter_spec, name, 8, const char*);
MEMBER(riffle_filter_spec, cost, 16, double);
MEMBER(riffle_filter_spec, selectivity, 24, double);
MEMBER(riffle_filter_spec, guards, 32, const int32_t*);
MEMBER(riffle_filter_spec, guard_count, 40, int32_t);
MEMBER(riffle_filter_spec, features, 48, const int32_t*);
MEMBER(riffle_filter_spec, feature_count, 56, int32_t);
MEMBER(riffle_filter_spec, selectivity_is_firm, 64, int64_t);

GROWS(riffle_setup_service, 72);
MEMBER(riffle_setup_service, size, 0, uint32_t);
MEMBER(riffle_setup_service, context, 8, void*);
MEMBER(riffle_setup_service, set_schema, 16, void (*)(void*, struct ArrowSchema*));
MEMBER(riffle_setup_service, set_length, 24, void (*)(void*, int64_t));
MEMBER(riffle_setup_service, set_flags, 32, void (*)(void*, uint32_t));
MEMBER(riffle_setup_service, add_feature, 40, int32_t (*)(void*, const char*, double));
MEMBER(riffle_setup_service, add_filter, 48, int32_t (*)(void*, const riffle_filter_spec*));
MEMBER(riffle_setup_service, add_query, 56,
       int32_t (*)(void*, const char*, const int32_t*, int32_t));
MEMBER(riffle_setup_service, has_user_queries, 64, int32_t);

GROWS(riffle_workload_functions, 48);
MEMBER(riffle_workload_functions, size, 0, uint32_t);
MEMBER(riffle_workload_functions, open, 8, void (*)(void*));
MEMBER(riffle_workload_functions, next, 16, int32_t (*)(void*, riffle_batch*));
MEMBER(riffle_workload_functions, evaluate, 24,
       void (*)(void*, int32_t, const riffle_item*, riffle_result*));
MEMBER(riffle_workload_functions, compute, 32,
       void (*)(void*, int32_t, const riffle_item*, riffle_result*));
MEMBER(riffle_workload_functions, true_selectivity, 40,
       double (*)(void*, int32_t, const riffle_item*));

FIXED(riffle_evaluation, 32);
MEMBER(riffle_evaluation, filter, 0, int32_t);
MEMBER(riffle_evaluation, plugin, 4, int32_t);
MEMBER(riffle_evaluation, outcome, 8, uint8_t);
MEMBER(riffle_evaluation, purpose, 9, uint8_t);
MEMBER(riffle_evaluation, cost, 16, double);
MEMBER(riffle_evaluation, own_cost, 24, double);

FIXED(riffle_signal, 32);
MEMBER(riffle_signal, kind, 0, int32_t);
MEMBER(riffle_signal, filter, 4, int32_t);
MEMBER(riffle_signal, statistic, 8, double);
MEMBER(riffle_signal, threshold, 16, double);
MEMBER(riffle_signal, estimate, 24, double);

GROWS(riffle_state, 296);
MEMBER(riffle_state, size, 0, uint32_t);
MEMBER(riffle_state, filter_count, 4, int32_t);
MEMBER(riffle_state, query_count, 8, int32_t);
MEMBER(riffle_state, feature_count, 12, int32_t);
MEMBER(riffle_state, window, 16, int64_t);
MEMBER(riffle_state, calibration_items, 24, int64_t);
MEMBER(riffle_state, filter_names, 32, const char* const*);
MEMBER(riffle_state, query_names, 40, const char* const*);
MEMBER(riffle_state, feature_names, 48, const char* const*);
MEMBER(riffle_state, queries_of, 56, riffle_lists);
MEMBER(riffle_state, filters_of, 72, riffle_lists);
MEMBER(riffle_state, guards_of, 88, riffle_lists);
MEMBER(riffle_state, features_of, 104, riffle_lists);
MEMBER(riffle_state, cost_is_stated, 120, const uint8_t*);
MEMBER(riffle_state, feature_cost_is_stated, 128, const uint8_t*);
MEMBER(riffle_state, selectivity_source, 136, const uint8_t*);
MEMBER(riffle_state, selectivity, 144, const double*);
MEMBER(riffle_state, own_cost, 152, const double*);
MEMBER(riffle_state, feature_cost, 160, const double*);
MEMBER(riffle_state, estimates_version, 168, uint64_t);
MEMBER(riffle_state, updating, 176, int32_t);
MEMBER(riffle_state, costs_are_measured, 180, int32_t);
MEMBER(riffle_state, item, 184, int64_t);
MEMBER(riffle_state, items_seen, 192, int64_t);
MEMBER(riffle_state, outcome, 200, const uint8_t*);
MEMBER(riffle_state, answer, 208, const uint8_t*);
MEMBER(riffle_state, feature_paid, 216, const uint8_t*);
MEMBER(riffle_state, feature_payment, 224, const double*);
MEMBER(riffle_state, open_queries, 232, const int32_t*);
MEMBER(riffle_state, open_edges, 240, const int32_t*);
MEMBER(riffle_state, unmet_guards, 248, const int32_t*);
MEMBER(riffle_state, pending_filters, 256, const int32_t*);
MEMBER(riffle_state, evaluations, 264, const riffle_evaluation*);
MEMBER(riffle_state, evaluation_count, 272, int32_t);
MEMBER(riffle_state, signal_count, 276, int32_t);
MEMBER(riffle_state, signals, 280, const riffle_signal*);
MEMBER(riffle_state, item_cost, 288, double);

GROWS(riffle_strategy_service, 72);
MEMBER(riffle_strategy_service, size, 0, uint32_t);
MEMBER(riffle_strategy_service, context, 8, void*);
MEMBER(riffle_strategy_service, state, 16, const riffle_state*);
MEMBER(riffle_strategy_service, signal, 24, void (*)(void*, const riffle_signal*));
MEMBER(riffle_strategy_service, decide, 32,
       void (*)(void*, const char*, int32_t, double, double, double));
MEMBER(riffle_strategy_service, set_selectivity, 40, void (*)(void*, int32_t, double, int32_t));
MEMBER(riffle_strategy_service, set_cost, 48, void (*)(void*, int32_t, double, int32_t));
MEMBER(riffle_strategy_service, set_feature_cost, 56, void (*)(void*, int32_t, double));
MEMBER(riffle_strategy_service, set_updating, 64, void (*)(void*, int32_t));

GROWS(riffle_oracle_service, 40);
MEMBER(riffle_oracle_service, size, 0, uint32_t);
MEMBER(riffle_oracle_service, context, 8, void*);
MEMBER(riffle_oracle_service, knows_truth, 16, int32_t);
MEMBER(riffle_oracle_service, true_selectivity, 24, double (*)(void*, int32_t));
MEMBER(riffle_oracle_service, peek, 32, int32_t (*)(void*, int32_t, double*));

GROWS(riffle_strategy_functions, 72);
MEMBER(riffle_strategy_functions, size, 0, uint32_t);
MEMBER(riffle_strategy_functions, check, 8, void (*)(void*));
MEMBER(riffle_strategy_functions, start, 16, void (*)(void*));
MEMBER(riffle_strategy_functions, item_begins, 24, void (*)(void*));
MEMBER(riffle_strategy_functions, pick, 32, int32_t (*)(void*));
MEMBER(riffle_strategy_functions, outcome_arrives, 40, void (*)(void*, const riffle_evaluation*));
MEMBER(riffle_strategy_functions, probe, 48, int32_t (*)(void*));
MEMBER(riffle_strategy_functions, item_ends, 56, void (*)(void*));
MEMBER(riffle_strategy_functions, finish, 64, void (*)(void*));

GROWS(riffle_window, 48);
MEMBER(riffle_window, size, 0, uint32_t);
MEMBER(riffle_window, flags, 4, uint32_t);
MEMBER(riffle_window, index, 8, int64_t);
MEMBER(riffle_window, first_item, 16, int64_t);
MEMBER(riffle_window, item_count, 24, int32_t);
MEMBER(riffle_window, text_field, 28, int32_t);
MEMBER(riffle_window, deadline, 32, double);
MEMBER(riffle_window, answered, 40, const uint8_t*);

GROWS(riffle_answer, 24);
MEMBER(riffle_answer, size, 0, uint32_t);
MEMBER(riffle_answer, position, 4, int32_t);
MEMBER(riffle_answer, outcome, 8, int32_t);
MEMBER(riffle_answer, time, 16, double);

GROWS(riffle_window_service, 56);
MEMBER(riffle_window_service, size, 0, uint32_t);
MEMBER(riffle_window_service, context, 8, void*);
MEMBER(riffle_window_service, window, 16, const riffle_window*);
MEMBER(riffle_window_service, time_used, 24, double (*)(void*));
MEMBER(riffle_window_service, read, 32, void (*)(void*, int32_t, int32_t, riffle_value*));
MEMBER(riffle_window_service, plan, 40, void (*)(void*, double, double));
MEMBER(riffle_window_service, estimate_recall, 48, void (*)(void*, double, double, double));

GROWS(riffle_shedder_functions, 64);
MEMBER(riffle_shedder_functions, size, 0, uint32_t);
MEMBER(riffle_shedder_functions, check, 8, void (*)(void*));
MEMBER(riffle_shedder_functions, start, 16, void (*)(void*));
MEMBER(riffle_shedder_functions, window_begins, 24, void (*)(void*));
MEMBER(riffle_shedder_functions, next, 32, int32_t (*)(void*));
MEMBER(riffle_shedder_functions, item_ends, 40, void (*)(void*, const riffle_answer*));
MEMBER(riffle_shedder_functions, window_ends, 48, void (*)(void*));
MEMBER(riffle_shedder_functions, finish, 56, void (*)(void*));

GROWS(riffle_param, 104);
MEMBER(riffle_param, size, 0, uint32_t);
MEMBER(riffle_param, flags, 4, uint32_t);
MEMBER(riffle_param, name, 8, const char*);
MEMBER(riffle_param, help, 16, const char*);
MEMBER(riffle_param, type, 24, int32_t);
MEMBER(riffle_param, default_value, 32, riffle_value);
MEMBER(riffle_param, min, 72, double);
MEMBER(riffle_param, max, 80, double);
MEMBER(riffle_param, choices, 88, const char* const*);
MEMBER(riffle_param, choice_count, 96, int32_t);

GROWS(riffle_descriptor, 88);
MEMBER(riffle_descriptor, size, 0, uint32_t);
MEMBER(riffle_descriptor, flags, 4, uint32_t);
MEMBER(riffle_descriptor, role, 8, int32_t);
MEMBER(riffle_descriptor, name, 16, const char*);
MEMBER(riffle_descriptor, summary, 24, const char*);
MEMBER(riffle_descriptor, citation, 32, const char*);
MEMBER(riffle_descriptor, params, 40, const riffle_param* const*);
MEMBER(riffle_descriptor, param_count, 48, int32_t);
MEMBER(riffle_descriptor, create, 56,
       void* (*)(const struct riffle_descriptor*, const riffle_host*, const riffle_value*));
MEMBER(riffle_descriptor, destroy, 64, void (*)(void*));
MEMBER(riffle_descriptor, functions, 72, const void*);
MEMBER(riffle_descriptor, data, 80, void*);

GROWS(riffle_library, 24);
MEMBER(riffle_library, abi_version, 0, uint32_t);
MEMBER(riffle_library, size, 4, uint32_t);
MEMBER(riffle_library, plugins, 8, const riffle_descriptor* const*);
MEMBER(riffle_library, plugin_count, 16, int32_t);

GROWS(riffle_loader_functions, 24);
MEMBER(riffle_loader_functions, size, 0, uint32_t);
MEMBER(riffle_loader_functions, suffix, 8, const char*);
MEMBER(riffle_loader_functions, load, 16,
       const riffle_library* (*)(const riffle_host*, const char*));
