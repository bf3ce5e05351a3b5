/* An orderer in plain C, against abi.h alone: the cheapest ready filter first.
 *
 *   cc -shared -fPIC -I PREFIX/include cheapest.c -o cheapest.so */
#include <riffle/abi.h>

/* It keeps nothing of its own, so the host's service can stand for the instance. */
static void* create(const riffle_descriptor* descriptor, const riffle_host* host,
                    const riffle_value* arguments) {
  (void)descriptor;
  (void)arguments;
  return (void*)host->service(host->context, RIFFLE_STRATEGY_SERVICE);
}

static void destroy(void* self) { (void)self; }

static int32_t pick(void* self) {
  const riffle_state* state = ((const riffle_strategy_service*)self)->state;
  int32_t best = RIFFLE_NONE;
  for (int32_t filter = 0; filter < state->filter_count; ++filter) {
    const int ready = state->outcome[filter] == RIFFLE_PENDING && state->open_queries[filter] > 0 &&
                      state->unmet_guards[filter] == 0;
    if (ready && (best == RIFFLE_NONE || state->own_cost[filter] < state->own_cost[best]))
      best = filter;
  }
  return best;
}

static const riffle_strategy_functions hooks = {.size = sizeof hooks, .pick = pick};

static const riffle_descriptor cheapest = {.size = sizeof cheapest,
                                           .role = RIFFLE_ORDERER,
                                           .name = "cheapest",
                                           .summary = "Picks the cheapest ready filter",
                                           .create = create,
                                           .destroy = destroy,
                                           .functions = &hooks};

const riffle_library* riffle_plugin_entry(void) {
  static const riffle_descriptor* const plugins[] = {&cheapest};
  static const riffle_library library = {RIFFLE_ABI_VERSION, sizeof library, plugins, 1};
  return &library;
}
