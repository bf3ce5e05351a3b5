#include "batch/job.hpp"

#include <set>

#include "batch/folder.hpp"
#include "experiment/toml_reader.hpp"
#include "run/provenance.hpp"
#include "run/run_header.hpp"
#include "support/file_hashes.hpp"
#include "support/sha256.hpp"

namespace riffle::host {
namespace {

const Node& field(const Node& message, const char* key) {
  if (const Node* found = message.find(key)) return *found;
  throw InputError(fmt::format("the job lacks \"{}\"; only `riffle batch` makes jobs", key));
}

std::vector<std::string> texts_of(const Node& list) {
  std::vector<std::string> texts;
  for (const Node& text : list.as_texts()) texts.push_back(text.text);
  return texts;
}

}  // namespace

Dependencies Dependencies::of(const PreparedRun& run) {
  std::set<std::string> hashes;
  for (const Instance& instance : run.plugins()) hashes.insert(instance.use().plugin->hash());
  const std::vector<std::filesystem::path> files = run.input_files();
  return {{hashes.begin(), hashes.end()}, {files.begin(), files.end()}};
}

Dependencies Dependencies::decode(const std::string& text) {
  const Node message = parse_toml(text, {"a check's report", "/"});
  return {texts_of(field(message, "plugins")), texts_of(field(message, "inputs"))};
}

std::string Dependencies::encode() const {
  Node message;
  message.set("plugins", Node::of_texts(plugin_hashes));
  message.set("inputs", Node::of_texts(input_files));
  return message.to_document();
}

std::string Dependencies::digest() const {
  std::string hashes;
  for (const std::string& hash : plugin_hashes) hashes += hash;
  for (const std::string& file : input_files) hashes += remembered_sha256(file);
  return sha256(hashes);
}

std::string config_without_seed(const Experiment& experiment) {
  Node config = experiment.config;
  config.erase("seed");
  return config.to_document();
}

// The host counts by its version, not its binary: a rebuild for a new command or another compiler
// flag would otherwise set aside every result.
std::string run_id(const std::string& config_without_seed, std::int64_t seed,
                   const std::string& dependencies_digest) {
  return sha256(fmt::format("{} {} {} {}\n{}", riffle_version(), kLogFormatVersion,
                            dependencies_digest, seed, config_without_seed))
      .substr(0, kIdDigits);
}

bool Job::is_done() const {
  const std::string stamp = BatchFolder(folder).stamp(name);
  return !stamp.empty() && stamp != replaces;
}

Job Job::decode(const std::string& text) {
  const Node message = parse_toml(text, {"the job", "/"});
  Job job{field(message, "id").text,           field(message, "fingerprint").text,
          field(message, "name").text,         field(message, "config").text,
          field(message, "folder").text,       texts_of(field(message, "plugin_path")),
          field(message, "hash_records").text, std::nullopt,
          field(message, "replaces").text};
  if (const Node* limit = message.find("time_limit")) job.time_limit = Seconds(limit->real);
  return job;
}

std::string Job::encode() const {
  Node message;
  message.set("id", Node::of_text(id));
  message.set("fingerprint", Node::of_text(fingerprint));
  message.set("name", Node::of_text(name));
  message.set("config", Node::of_text(config));
  message.set("folder", Node::of_text(folder));
  message.set("plugin_path", Node::of_texts(plugin_path));
  message.set("hash_records", Node::of_text(hash_records));
  message.set("replaces", Node::of_text(replaces));
  if (time_limit) message.set("time_limit", Node::of_real(time_limit->count()));
  return message.to_document();
}

}  // namespace riffle::host
