// Clips joined into one stream of frames, as in FilAda's section 6.1. On request it also brings
// random colour filters and queries like those of the paper's figure 13.
#include <chrono>
#include <climits>
#include <common/colour.hpp>
#include <common/random_queries.hpp>
#include <filesystem>
#include <optional>
#include <set>

#include "clip.hpp"

namespace riffle::video {
namespace {

using Clock = std::chrono::steady_clock;

struct RandomFilter {
  /// The paper defines none, so nothing here is fitted to any clip: a sixth of the hue circle, in a
  /// region of half to all of the width and of the height.
  RandomFilter(Random& random, Range<double> shares) {
    const double hue = random.uniform(0, 360);
    colour = {hue, std::fmod(hue + 60, 360), {0.2, 1}, {0.2, 1}};
    for (Range<double>* side : {&region.x, &region.y}) {
      const double length = random.uniform(0.5, 1);
      const double start = random.uniform(0, 1 - length);
      *side = {start, std::min(1.0, start + length)};
    }
    share = random.uniform(shares.low, shares.high);
  }

  common::ColourRange colour;
  common::Region region;
  double share;
};

struct Row {
  Picture picture;
  std::string clip;
  std::int64_t number;
  double seconds;
};

class Video : public Workload {
  void declare(Declaration& plugin) override {
    plugin.summary = "The frames of video files, one clip after another";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 6.1 and figure 13";
    plugin.param("paths", paths_, "The clips, in order; wildcards are allowed").path().required();
    plugin.param("every", every_, "Take each clip's first frame, and every so many after it")
        .at_least(1);
    plugin.param("max_side", max_side_, "Scale frames down to at most this many pixels a side")
        .at_least(1);
    plugin.param("damaged", damaged_, "What to do about a clip that is cut short or damaged")
        .one_of({"refuse", "warn"});
    plugin.param("filters", filter_count_, "Number of random colour filters, called f0, f1, ...")
        .within(0, 100'000);
    plugin.param("share", share_, "Range of the shares of pixels above which they pass")
        .within(0, 1);
    plugin.param("queries", queries_, "Number of random queries over them").within(1, 1'000'000);
    plugin.param("popularity", popularity_, "Range of the number of queries that a filter is in")
        .at_least(0);
  }

  void open(Setup& setup) override {
    if (paths_.empty()) throw BadInput("\"paths\" is empty; name at least one clip", "paths");
    std::int64_t items = 0;
    for (const std::string& path : paths_) {
      const std::int64_t frames = open_clip(path, setup).count_frames();
      items += frames / every_ + (frames % every_ != 0 ? 1 : 0);
    }
    setup.length(items);
    setup.columns(columns_);
    clips_ = setup.table({"clips",
                          "Each clip, at its first item",
                          {{"clip", "Its place in the workload's paths", "", true},
                           {"width", "Of its first item", "pixels", true},
                           {"height", "Of its first item", "pixels", true},
                           {"rate", "Its frame rate", "1/s"}}});

    Random random = setup.random().fork();
    for (int filter = 0; filter < filter_count_; ++filter) {
      filters_.emplace_back(random, share_);
      setup.add_filter({.name = "f" + std::to_string(filter)});
    }
    if (filter_count_ > 0)
      common::add_random_queries(setup, setup.random().fork(), filter_count_, queries_,
                                 popularity_);
  }

  Clip open_clip(const std::string& path, const Context& context) {
    if (!std::filesystem::is_regular_file(path))
      throw BadInput("\"" + path + "\" is not a file; name clips, as in \"clips/*.mp4\"", "paths");
    return {path, [this, path, &context](const std::string& cause) {
              const std::string fault = path + " is cut short or damaged (" + cause + ")";
              if (damaged_ == "refuse") {
                throw BadInput(
                    fault + "; replace it, or set damaged = \"warn\" to use what is left", "paths");
              }
              if (warned_.insert(path).second) context.warn(fault);
            }};
  }

  /// Decodes one frame, and holds it if it is an item.
  void advance(const Context& context) {
    const std::string& path = paths_[clip_index_];
    if (!clip_) clip_.emplace(open_clip(path, context));
    if (!clip_->decode()) {
      clip_.reset();
      ++clip_index_;
      frame_number_ = 0;
      return;
    }
    const std::int64_t number = frame_number_++;
    if (number % every_ != 0) return;
    held_ = {clip_->picture(max_side_.value_or(INT_MAX)), std::filesystem::path(path).filename(),
             number, clip_->seconds()};
    if (number == 0) {
      clips_.add(items_,
                 {static_cast<double>(clip_index_), static_cast<double>(held_->picture.width),
                  static_cast<double>(held_->picture.height), clip_->frame_rate()});
    }
    ++items_;
  }

  Batch next(Context& context) override {
    const Clock::time_point due = Clock::now() + std::chrono::milliseconds(100);
    const auto more = [&] { return held_ || clip_index_ < paths_.size(); };
    std::vector<Row> rows;
    for (std::int64_t bytes = 0; more() && Clock::now() < due;) {
      if (!held_) advance(context);
      if (!held_) continue;
      bytes += std::ssize(held_->picture.pixels) + kRowOverhead;
      if (bytes > kBatchBytes && !rows.empty()) break;
      rows.push_back(*std::exchange(held_, std::nullopt));
    }
    if (rows.empty()) return more() ? Batch::not_yet() : Batch::end();
    return to_batch(rows);
  }

  Batch to_batch(const std::vector<Row>& rows) const {
    std::vector<ColumnBuilder> cells;
    cells.reserve(columns_.size());
    for (const Column& column : columns_) cells.emplace_back(column.type);
    for (const Row& row : rows) {
      cells[0].add_text(row.picture.pixels);
      cells[1].add_integer(row.picture.width);
      cells[2].add_integer(row.picture.height);
      cells[3].add_integer(3 * row.picture.width);
      cells[4].add_text(row.clip);
      cells[5].add_integer(row.number);
      cells[6].add_real(row.seconds);
    }
    Batch batch(std::ssize(rows));
    for (ColumnBuilder& column : cells) batch.add_column(std::move(column));
    return batch;
  }

  Result evaluate(int filter, const Item& item) override {
    const auto buffer = [&](int column, int index) {
      return item.arrow_array().children[column]->buffers[index];
    };
    // A column's second buffer has its integers, or the offsets of its bytes.
    const auto cell = [&](int column) {
      return static_cast<const std::int64_t*>(buffer(column, 1))[item.row()];
    };
    const common::Frame frame{static_cast<const std::uint8_t*>(buffer(0, 2)) + cell(0), cell(1),
                              cell(2), cell(3)};
    const RandomFilter& test = filters_[filter];
    return common::colour_share(frame, test.colour, test.region) > test.share;
  }

  static constexpr std::int64_t kRowOverhead = 512;  // the other columns, with a long file name
  const std::vector<Column> columns_{
      {"frame", Value::Type::Bytes},    {"width", Value::Type::Integer},
      {"height", Value::Type::Integer}, {"stride", Value::Type::Integer},
      {"clip", Value::Type::Text},      {"number", Value::Type::Integer},
      {"seconds", Value::Type::Real}};

  std::vector<std::string> paths_;
  std::int64_t every_ = 1;
  std::optional<int> max_side_;
  std::string damaged_ = "refuse";
  int filter_count_ = 0;
  Range<double> share_{0.02, 0.2};
  int queries_ = 50;
  Range<int> popularity_{6, 10};

  std::vector<RandomFilter> filters_;
  Table clips_;
  std::set<std::string> warned_;
  std::size_t clip_index_ = 0;
  std::optional<Clip> clip_;
  std::int64_t frame_number_ = 0;
  std::optional<Row> held_;
  std::int64_t items_ = 0;
};

}  // namespace
}  // namespace riffle::video

RIFFLE_PLUGIN(riffle::video::Video, "video")
