#include "cli/command.hpp"
#include "explain/story.hpp"

namespace riffle::cli {
namespace {

void declare_explain(po::options_description& options) {
  auto add = options.add_options();
  add("item", value<std::int64_t>("N"), "the item, counted from 0 (required)");
  add("json", "print JSON, with nothing rounded or left out");
}

int explain(const Invocation& invocation) {
  if (!invocation.has("item")) throw host::InputError("say which item to explain, with --item N");
  const host::Json story =
      host::item_story(invocation.operands[0], invocation.get<std::int64_t>("item"));
  fmt::print("{}",
             invocation.has("json") ? host::json_text(story) + '\n' : host::story_text(story));
  return 0;
}

const Command kExplain({"explain", "LOG.h5 --item N",
                        "Tell one item's story, and what was wasted on it", 1, 1, declare_explain,
                        explain});

}  // namespace
}  // namespace riffle::cli
