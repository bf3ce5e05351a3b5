/* The C boundary between the host and a plugin. C++ authors use the role headers instead.
 *
 * - A struct that starts with `size` may grow at its end; its writer sets `size` to its sizeof.
 *   A new member starts at or after the old sizeof, never in its padding. The other structs never
 *   change.
 * - No exception crosses. A plugin reports a fault through riffle_host.fail and returns.
 * - Each side frees what it allocates. An argument is valid during the call, unless noted.
 * - Text is UTF-8, and indices start at 0. The host calls a plugin from one thread, unless a
 * filter's `calls` have `concurrent` or `timeout`: it then has an instance and a thread for each
 * open call. */
#ifndef RIFFLE_ABI_H
#define RIFFLE_ABI_H

#include <stdint.h>

#include "riffle/arrow_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RIFFLE_ABI_VERSION 1
#define RIFFLE_EXPORT __attribute__((visibility("default")))

enum { RIFFLE_NONE = -1 }; /* no filter, no field, no plugin */

/* ---- Values ---------------------------------------------------------------------------------- */

enum {
  RIFFLE_MISSING = 0,
  RIFFLE_BOOL = 1,    /* integer is 0 or 1 */
  RIFFLE_INTEGER = 2, /* integer */
  RIFFLE_REAL = 3,    /* real */
  RIFFLE_TEXT = 4,    /* data and length; also NUL-terminated in a parameter */
  RIFFLE_BYTES = 5,   /* data and length */
  RIFFLE_TIME = 6,    /* real, in seconds since 1970 UTC */
  RIFFLE_LIST = 7     /* data points to `length` values; parameters only */
};

/* A parameter's value, a cell of an item, or a feature. */
typedef struct riffle_value {
  int32_t type;
  int64_t integer;
  double real;
  const void* data;
  int64_t length;
} riffle_value;

/* A cell or a feature may have an exact form beside its riffle_value, which then is the nearest
 * that the types above allow. The form is a string of bytes: one for its kind, then what is listed
 * here, little-endian and unaligned. With no bytes, the riffle_value says it all. */
enum {
  RIFFLE_EXACT_BOOL = 1,         /* an int64, 0 or 1 */
  RIFFLE_EXACT_INTEGER = 2,      /* an int64 */
  RIFFLE_EXACT_REAL = 3,         /* a double, which may be NaN */
  RIFFLE_EXACT_TEXT = 4,         /* the text */
  RIFFLE_EXACT_BYTES = 5,        /* the bytes */
  RIFFLE_EXACT_WIDE_INTEGER = 6, /* its digits */
  RIFFLE_EXACT_DECIMAL = 7,      /* its digits, like -12.50 or 1E-18 */
  RIFFLE_EXACT_UUID = 8,         /* its 16 bytes */
  /* Each time is an int64 of seconds, rounded down, and an int64 of nanoseconds. */
  RIFFLE_EXACT_TIMESTAMP = 9, /* since 1970 UTC; then the zone, if any, as Arrow names it */
  RIFFLE_EXACT_DATE = 10,     /* its midnight, since 1970 */
  RIFFLE_EXACT_TIME_OF_DAY = 11,
  RIFFLE_EXACT_DURATION = 12,
  /* Each element is a uint32 length and an exact form; one of no bytes is missing. */
  RIFFLE_EXACT_LIST = 13,
  RIFFLE_EXACT_MAP = 14,     /* keys and values in turn */
  RIFFLE_EXACT_STRUCT = 15,  /* names and values in turn */
  RIFFLE_EXACT_WRITTEN = 16, /* the file's text, where the riffle_value is a reading of it */
  RIFFLE_EXACT_ONLY_TEXT =
      17 /* nothing: the riffle_value is a text, even if it looks like a date */
};

/* The exact forms of a column: that of a row is bytes[offsets[row]] up to bytes[offsets[row + 1]].
 */
typedef struct riffle_exact_column {
  const int64_t* offsets; /* NULL if no row has one */
  const char* bytes;
} riffle_exact_column;

/* One list of indices for each i: values[offsets[i]] up to values[offsets[i + 1]]. */
typedef struct riffle_lists {
  const int32_t* offsets;
  const int32_t* values;
} riffle_lists;

/* ---- What the host offers every plugin ------------------------------------------------------- */

enum { RIFFLE_FAULT_INTERNAL = 1, RIFFLE_FAULT_BAD_INPUT = 2 };

enum {
  RIFFLE_TABLE_DETAIL = 1, /* left out when log = "windows" */
  RIFFLE_TABLE_TRUTH = 2,  /* a workload's ground truth: under /truth, not /metrics/LABEL */
};
enum { RIFFLE_COLUMN_INTEGER = 1, RIFFLE_COLUMN_MEASURED = 2 /* differs between equal runs */ };

typedef struct riffle_table_column {
  const char* name;
  const char* description;
  const char* unit; /* may be empty */
  uint32_t flags;
} riffle_table_column;

/* A table in the log. The host puts an `item` column before the plugin's own. */
typedef struct riffle_table {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* description;
  const riffle_table_column* columns;
  int32_t column_count;
} riffle_table;

/* Valid until the instance is destroyed, as are the services. */
typedef struct riffle_host {
  uint32_t size;
  void* context; /* the first argument of each function */
  const char* label;
  uint64_t seed; /* derived from the experiment's seed, the role and the label */
  /* Ends the run once the plugin returns. `parameter` names the one at fault, or is NULL. */
  void (*fail)(void* context, int32_t fault, const char* message, const char* parameter);
  void (*warn)(void* context, const char* message);
  /* Declares an input that no path parameter names. Call it in check or open. */
  void (*reads_file)(void* context, const char* path);
  int32_t (*add_table)(void* context, const riffle_table* table);
  void (*add_row)(void* context, int32_t table, int64_t item, const double* values);
  /* A service below, or NULL if this host has none of that name for this plugin. */
  const void* (*service)(void* context, const char* name);
} riffle_host;

/* ---- Items, filters and workloads ------------------------------------------------------------ */

enum {
  RIFFLE_FALSE = 0,
  RIFFLE_TRUE = 1,
  RIFFLE_ERROR = 2,
  RIFFLE_PENDING = 3, /* a filter not evaluated yet; a query still open */
  RIFFLE_BLOCKED = 4  /* a filter that cannot run; a query that does not apply, or is skipped */
};

/* Filled by an evaluation. The host zeroes it first. */
typedef struct riffle_result {
  uint32_t size;
  int32_t outcome;  /* false, true or error; for a feature, true or error */
  int32_t has_cost; /* without one, and with none stated, the host measures the time */
  double cost;
  /* A feature's value; the host copies it. With an error, a real here is the seconds to wait before
   * another attempt, and is infinite if none can succeed. */
  riffle_value value;
  const char* message; /* why the outcome is an error, or NULL; the host copies it */
  const char* exact;   /* the exact form of a feature's value; the host copies it */
  int64_t exact_length;
} riffle_result;

/* Rows from a workload. All of it stays valid until the host calls array.release. */
typedef struct riffle_batch {
  uint32_t size;
  struct ArrowArray array;          /* a struct array with one child for each column */
  void* attachment;                 /* the workload's own, handed back with each item */
  riffle_lists queries;             /* those that apply to each row, with RIFFLE_SELECTS_QUERIES */
  const riffle_exact_column* exact; /* one for each column, or NULL */
} riffle_batch;

typedef struct riffle_item {
  uint32_t size;
  int64_t index; /* in the stream */
  int64_t row;   /* in the batch */
  const riffle_batch* batch;
  const struct ArrowSchema* schema;
} riffle_item;

/* The current item's fields. A filter sees columns and features; a strategy, visible columns. */
#define RIFFLE_FIELDS_SERVICE "riffle.fields"
typedef struct riffle_fields_service {
  uint32_t size;
  void* context;
  int32_t column_count; /* fields 0 to column_count - 1 are the columns */
  const char* const* column_names;
  /* An unknown name is reported as bad input, and gives RIFFLE_NONE. A filter that finds a feature
   * in its open function depends on it from then on. */
  int32_t (*find)(void* context, const char* name);
  void (*read)(void* context, int32_t field, riffle_value* value);
  int32_t feature_count; /* those that can be found: none outside a filter's open function */
  const char* const* feature_names;
  /* Returns the length of the field's exact form. It is valid until the field is read again. */
  int64_t (*read_exact)(void* context, int32_t field, const char** exact);
  /* During a call on a batch: makes the item at this position the current one. */
  void (*turn_to)(void* context, int32_t position);
} riffle_fields_service;

/* How a filter or feature is called. */
#define RIFFLE_CALLS_SERVICE "riffle.calls"
typedef struct riffle_calls_service {
  uint32_t size;
  void* context;
  int32_t batch;    /* the most items in a call, or 0 if the experiment asks for no batches */
  int32_t threaded; /* calls are made on a thread of their own */
  double timeout;   /* seconds after which the host gives a call up, or infinite */
  /* In open: all that decides its results, apart from the fields. Otherwise `remember` takes the
   * plugin's file, its arguments and its inputs for that. */
  void (*define)(void* context, const char* bytes, int64_t length);
} riffle_calls_service;

typedef struct riffle_filter_functions {
  uint32_t size;
  void (*open)(void* self); /* optional; the columns are known */
  void (*evaluate)(void* self, const riffle_item* item, riffle_result* result);
  /* Optional; lets the plugin stand in [features]. */
  void (*compute)(void* self, const riffle_item* item, riffle_result* result);
  /* Optional; slow set-up, just before the first item and outside any measured cost. */
  void (*start)(void* self);
  /* Optional; used in place of the two above if the experiment asks for batches. If every result is
   * an error, the batch is split and tried again. */
  void (*evaluate_batch)(void* self, int32_t count, const riffle_item* const* items,
                         riffle_result* const* results);
  void (*compute_batch)(void* self, int32_t count, const riffle_item* const* items,
                        riffle_result* const* results);
} riffle_filter_functions;

typedef struct riffle_filter_spec {
  uint32_t size;
  const char* name;
  double cost;           /* NaN: reported by each evaluation, or measured */
  double selectivity;    /* NaN: not told */
  const int32_t* guards; /* filters added before open returns */
  int32_t guard_count;
  const int32_t* features; /* features added earlier */
  int32_t feature_count;
  int64_t selectivity_is_firm; /* it counts as the experiment's, so calibration leaves it */
} riffle_filter_spec;

enum { RIFFLE_KNOWS_TRUTH = 1, RIFFLE_SELECTS_QUERIES = 2, RIFFLE_ENDS_WINDOWS = 4 };

/* How a workload describes its stream, during its open function. */
#define RIFFLE_SETUP_SERVICE "riffle.setup"
typedef struct riffle_setup_service {
  uint32_t size;
  void* context;
  void (*set_schema)(void* context, struct ArrowSchema* schema); /* the host takes it over */
  void (*set_length)(void* context, int64_t items);              /* for the progress bar */
  void (*set_flags)(void* context, uint32_t flags);
  int32_t (*add_feature)(void* context, const char* name, double cost);
  int32_t (*add_filter)(void* context, const riffle_filter_spec* filter);
  int32_t (*add_query)(void* context, const char* name, const int32_t* filters, int32_t count);
  int32_t has_user_queries; /* the experiment has [queries], which replace the workload's */
  /* A query in the language of experiments, for the items from `from` to `until - 1`. */
  int32_t (*add_formula)(void* context, const char* name, const char* formula, int64_t from,
                         int64_t until);
} riffle_setup_service;

enum {
  RIFFLE_ROWS = 0,
  RIFFLE_NOT_YET = 1,
  RIFFLE_END = 2,
  /* With RIFFLE_ENDS_WINDOWS: the rows since the last such mark are a window under [overload]. */
  RIFFLE_END_OF_WINDOW = 3,
  RIFFLE_END_OF_WARMUP = 4 /* the same, for a window that is answered in full */
};

typedef struct riffle_workload_functions {
  uint32_t size;
  void (*open)(void* self);
  int32_t (*next)(void* self, riffle_batch* batch); /* fills the batch only for RIFFLE_ROWS */
  /* Each is required only of a workload that adds filters, adds features, or knows the truth. */
  void (*evaluate)(void* self, int32_t filter, const riffle_item* item, riffle_result* result);
  void (*compute)(void* self, int32_t feature, const riffle_item* item, riffle_result* result);
  double (*true_selectivity)(void* self, int32_t filter, const riffle_item* item);
} riffle_workload_functions;

/* ---- Orderers, monitors, updaters and gates -------------------------------------------------- */

enum { RIFFLE_FOR_ANSWER = 0, RIFFLE_FOR_PROBE = 1, RIFFLE_FOR_CALIBRATION = 2 };

typedef struct riffle_evaluation {
  int32_t filter;
  int32_t plugin; /* who chose it: a row of /plugins, or RIFFLE_NONE for calibration */
  uint8_t outcome;
  uint8_t purpose;
  double cost;     /* with the features that it was the first to need */
  double own_cost; /* without them */
} riffle_evaluation;

enum { RIFFLE_ALL_CHANGED = 0, RIFFLE_CHANGED = 1, RIFFLE_SUSPECT = 2, RIFFLE_CLEARED = 3 };

typedef struct riffle_signal {
  int32_t kind;
  int32_t filter; /* RIFFLE_NONE with RIFFLE_ALL_CHANGED */
  double statistic;
  double threshold;
  double estimate; /* the selectivity that the sender believes in, or NaN */
} riffle_signal;

/* Where a filter's starting selectivity came from. */
enum {
  RIFFLE_FROM_DEFAULT = 0,
  RIFFLE_FROM_WORKLOAD = 1,
  RIFFLE_FROM_CALIBRATION = 2,
  RIFFLE_FROM_EXPERIMENT = 3
};

/* A query is a tree of terms, listed with each group before its parts. A negation stands only at a
 * leaf, and a guarded filter stands in an `and` with its guards. */
typedef struct riffle_term {
  int32_t filter; /* of a leaf; RIFFLE_NONE for a group */
  int32_t need;   /* a leaf holds if this is its filter's outcome; a group, if so many parts hold */
  int32_t parts;
  int32_t size; /* this term and all below it */
} riffle_term;

/* The host's books, kept current for the whole run. Read the pointers anew in each call. */
typedef struct riffle_state {
  uint32_t size;
  /* The problem */
  int32_t filter_count;
  int32_t query_count;
  int32_t feature_count;
  int64_t window;
  int64_t calibration_items;
  const char* const* filter_names;
  const char* const* query_names;
  const char* const* feature_names;
  riffle_lists queries_of; /* of a filter, ascending */
  riffle_lists filters_of; /* of a query, as written, each guard before what it guards */
  riffle_lists guards_of;
  riffle_lists features_of;
  const uint8_t* cost_is_stated;
  const uint8_t* feature_cost_is_stated;
  const uint8_t* selectivity_source;
  /* The estimates */
  const double* selectivity;
  const double* own_cost;
  const double* feature_cost;
  uint64_t estimates_version; /* rises whenever an estimate is revised */
  int32_t updating;           /* the updater is collecting samples */
  int32_t costs_are_measured; /* some cost so far was a time on the clock */
  /* The current item and its residual graph */
  int64_t item;
  int64_t items_seen;             /* those that have ended, calibration aside */
  const uint8_t* outcome;         /* of each filter */
  const uint8_t* answer;          /* of each query */
  const uint8_t* feature_paid;    /* of each feature */
  const double* feature_payment;  /* of each paid feature */
  const int32_t* open_queries;    /* E^T of each pending filter */
  const int32_t* open_edges;      /* E^F of each pending filter */
  const int32_t* unmet_guards;    /* of each pending filter */
  const int32_t* pending_filters; /* of each open query */
  const riffle_evaluation* evaluations;
  int32_t evaluation_count;
  int32_t signal_count;
  const riffle_signal* signals; /* raised during this item, shadows' aside */
  double item_cost;
  int32_t in_flight; /* the most items at work at once */
  int32_t slot;      /* below in_flight; the current item's alone, from item_begins to item_ends */
  const riffle_term* terms;
  const int32_t* first_term; /* of each query */
  /* Some query is no conjunction. An edge is then a filter that can still change its query, and a
   * filter that has lost its last edge shows as RIFFLE_BLOCKED until every query is decided. */
  int64_t has_formulas;
} riffle_state;

#define RIFFLE_STRATEGY_SERVICE "riffle.strategy"
typedef struct riffle_strategy_service {
  uint32_t size;
  void* context;
  const riffle_state* state;
  void (*signal)(void* context, const riffle_signal* signal);
  /* Logs a decision. `kind` has at most 32 bytes. */
  void (*decide)(void* context, const char* kind, int32_t filter, double statistic,
                 double threshold, double value);
  /* The updater's alone. With `logged`, the revision is also a decision. */
  void (*set_selectivity)(void* context, int32_t filter, double value, int32_t logged);
  void (*set_cost)(void* context, int32_t filter, double value, int32_t logged);
  void (*set_feature_cost)(void* context, int32_t feature, double value); /* never logged */
  void (*set_updating)(void* context, int32_t updating);
} riffle_strategy_service;

/* Offered only to a plugin with RIFFLE_ORACLE. */
#define RIFFLE_ORACLE_SERVICE "riffle.oracle"
typedef struct riffle_oracle_service {
  uint32_t size;
  void* context;
  int32_t knows_truth;
  double (*true_selectivity)(void* context, int32_t filter); /* NaN where it is not known */
  /* The outcome that the filter will have for this item, or RIFFLE_BLOCKED; and its own cost. */
  int32_t (*peek)(void* context, int32_t filter, double* own_cost);
} riffle_oracle_service;

/* A query's account under [promise], as of the items that have ended. */
typedef struct riffle_account {
  uint32_t size;
  int64_t found;       /* the matches that it has counted */
  double slack;        /* the misses that it can still bear; below 0, nothing is skipped */
  double least_chance; /* to which a lower request is raised */
} riffle_account;

/* Offered only to a gate. */
#define RIFFLE_PROMISE_SERVICE "riffle.promise"
typedef struct riffle_promise_service {
  uint32_t size;
  void* context;
  double recall;
  double confidence;
  int32_t pooled; /* all queries share one account */
  const riffle_account* (*account)(void* context, int32_t query); /* valid until the next call */
  /* In item_ends: the chance with which the query was answered. */
  double (*granted)(void* context, int32_t query);
} riffle_promise_service;

/* Any may be NULL, except an orderer's pick, a gate's chance, and a monitor's or updater's
 * item_ends. */
typedef struct riffle_strategy_functions {
  uint32_t size;
  void (*check)(void* self); /* before any work: the place to refuse a problem */
  void (*start)(void* self); /* after calibration, before the first item */
  void (*item_begins)(void* self);
  int32_t (*pick)(void* self); /* an updater's RIFFLE_NONE leaves it to the orderer */
  void (*outcome_arrives)(void* self, const riffle_evaluation* evaluation);
  int32_t (*probe)(void* self); /* asked until it returns RIFFLE_NONE */
  void (*item_ends)(void* self);
  void (*finish)(void* self); /* after the last item, if start was called */
  /* With RIFFLE_INTERLEAVES: the hooks that follow are for an item that had been set aside. */
  void (*item_resumes)(void* self);
  /* A gate's, for each open query after its item_begins and before anyone else's: from 0 to 1. */
  double (*chance)(void* self, int32_t query);
} riffle_strategy_functions;

/* ---- Shedders -------------------------------------------------------------------------------- */

enum {
  RIFFLE_WINDOW_WARMUP = 1,     /* the host answers every item, and does not call next */
  RIFFLE_WINDOW_WALL_CLOCK = 2, /* time is in seconds, the shedder's own included; else in costs */
  RIFFLE_WINDOW_FINISHES = 4    /* the host goes on after the deadline */
};

/* The current window under [overload]. A position is an item's place in it, by arrival. */
typedef struct riffle_window {
  uint32_t size;
  uint32_t flags;
  int64_t index;      /* its row in /deadlines */
  int64_t first_item; /* the stream's index of position 0 */
  int32_t item_count;
  int32_t text_field;      /* overload.text in the fields service, or RIFFLE_NONE */
  double deadline;         /* infinite in a warm-up */
  const uint8_t* answered; /* of each position; also set while it is in flight */
} riffle_window;

typedef struct riffle_answer {
  uint32_t size;
  int32_t position;
  int32_t outcome; /* true if any query matched, else error if any ended in error, else false */
  double time;     /* what the item took, on the deadline's clock */
} riffle_answer;

/* Offered only to a shedder, which also gets the strategy and fields services. */
#define RIFFLE_WINDOW_SERVICE "riffle.window"
typedef struct riffle_window_service {
  uint32_t size;
  void* context;
  const riffle_window* window; /* kept current for the whole run */
  double (*time_used)(void* context);
  /* Text stays valid until window_ends returns. */
  void (*read)(void* context, int32_t position, int32_t field, riffle_value* value);
  /* These two are only logged. Any number may be NaN. */
  void (*plan)(void* context, double items, double time);
  void (*estimate_recall)(void* context, double recall, double low, double high);
} riffle_window_service;

/* Any may be NULL, except next. */
typedef struct riffle_shedder_functions {
  uint32_t size;
  void (*check)(void* self); /* before any work: the place to refuse a problem */
  void (*start)(void* self); /* before the first window, and outside its time */
  void (*window_begins)(void* self);
  int32_t (*next)(void* self); /* a position not yet answered, or RIFFLE_NONE to shed the rest */
  void (*item_ends)(void* self, const riffle_answer* answer);
  void (*window_ends)(void* self);
  void (*finish)(void* self); /* after the last window, if start was called */
} riffle_shedder_functions;

/* ---- Self-description ------------------------------------------------------------------------ */

enum {
  RIFFLE_WORKLOAD = 0,
  RIFFLE_FILTER = 1,
  RIFFLE_ORDERER = 2,
  RIFFLE_MONITOR = 3,
  RIFFLE_UPDATER = 4,
  RIFFLE_SHEDDER = 5,
  RIFFLE_GATE = 6,
  RIFFLE_LOADER = 100 /* takes no part in a run: no parameters, create or destroy */
};

enum {
  RIFFLE_PARAM_REQUIRED = 1,
  RIFFLE_PARAM_LIST = 2,
  RIFFLE_PARAM_RANGE = 4, /* a list [low, high] */
  RIFFLE_PARAM_PATH = 8,  /* absolute, checked and, if a file, hashed; a list expands wildcards */
  RIFFLE_PARAM_MIN_EXCLUDED = 16,
  RIFFLE_PARAM_MAX_EXCLUDED = 32,
  RIFFLE_PARAM_DURATION = 64 /* real seconds, which an experiment may also write like "5min" */
};

typedef struct riffle_param {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* help;
  int32_t type;               /* bool, integer, real or text; in a list, of each element */
  riffle_value default_value; /* RIFFLE_MISSING if there is none */
  double min;                 /* infinite where there is no bound */
  double max;
  const char* const* choices;
  int32_t choice_count;
} riffle_param;

enum {
  RIFFLE_ORACLE = 1,
  RIFFLE_INTERLEAVES = 2,        /* it takes the hooks of the items in flight as they come */
  RIFFLE_PICKS = 4,              /* an updater whose pick is known to name filters */
  RIFFLE_CHEAP = 8,              /* a filter that is quicker to run than to remember */
  RIFFLE_REMOTE = 16,            /* a filter that has `calls` even if its entry gives none */
  RIFFLE_IGNORES_OPEN_EDGES = 32 /* if a whole strategy does, riffle_state.open_edges is NULL */
};

typedef struct riffle_descriptor {
  uint32_t size;
  uint32_t flags;
  int32_t role;
  const char* name;
  const char* summary;
  const char* citation; /* may be empty */
  /* A filter's first parameter is its main argument, which an entry gives under the plugin's name.
   */
  const riffle_param* const* params;
  int32_t param_count;
  /* Gets one checked value for each parameter, in order.
   */
  void* (*create)(const struct riffle_descriptor* descriptor, const riffle_host* host,
                  const riffle_value* arguments);
  void (*destroy)(void* self);
  const void* functions; /* the role's table */
  void* data;            /* the library's own */
} riffle_descriptor;

typedef struct riffle_library {
  uint32_t abi_version; /* first in every version */
  uint32_t size;
  const riffle_descriptor* const* plugins;
  int32_t plugin_count;
} riffle_library;

/* A loader claims the files with one suffix, and describes each as if it were a library. */
typedef struct riffle_loader_functions {
  uint32_t size;
  const char* suffix; /* with its dot */
  /* `host` is valid during the call, and has only fail and reads_file. The plugins' hash covers the
   * file, the loader and what it reads. What is returned lives as long as the process. */
  const riffle_library* (*load)(const riffle_host* host, const char* path);
} riffle_loader_functions;

/* The symbol that a plugin must export. What it returns lives as long as the process. */
RIFFLE_EXPORT const riffle_library* riffle_plugin_entry(void);
/* Optional. The program calls it as it ends, before any static object is destroyed. */
RIFFLE_EXPORT void riffle_plugin_exit(void);

#ifdef __cplusplus
}
#endif
#endif
