// FilAda's filter on video frames (section 6.1): is the share of pixels in a colour higher than a
// threshold? As a feature it gives the share itself.
#include <common/colour.hpp>
#include <map>
#include <optional>
#include <riffle/filter.hpp>

namespace {

using namespace riffle;
using common::ColourRange;

ColourRange named(const std::string& name) {
  const auto vivid = [](double from, double to) {
    return ColourRange{from, to, {0.2, 1}, {0.2, 1}};
  };
  const std::map<std::string, ColourRange> colours{{"any", {}},
                                                   {"red", vivid(345, 15)},
                                                   {"orange", vivid(15, 45)},
                                                   {"yellow", vivid(45, 70)},
                                                   {"green", vivid(70, 165)},
                                                   {"cyan", vivid(165, 195)},
                                                   {"blue", vivid(195, 260)},
                                                   {"purple", vivid(260, 345)},
                                                   {"black", {0, 360, {0, 1}, {0, 0.2}}},
                                                   {"grey", {0, 360, {0, 0.2}, {0.2, 0.8}}},
                                                   {"white", {0, 360, {0, 0.2}, {0.8, 1}}}};
  return colours.at(name);
}

class Colour : public Filter {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "Whether enough of a video frame, or of a region of it, has a colour";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 6.1";
    plugin.param("colour", name_, "The colour, which hue, saturation and value may amend")
        .one_of({"any", "red", "orange", "yellow", "green", "cyan", "blue", "purple", "black",
                 "grey", "white"});
    plugin.param("share", share_, "It passes above this share of the pixels").within(0, 1);
    plugin.param("hue", hue_, "[from, to] in degrees; [330, 30] goes through red").within(0, 360);
    plugin.param("saturation", saturation_, "Range of HSV saturation").within(0, 1);
    plugin.param("value", value_, "Range of HSV value, or brightness").within(0, 1);
    plugin.param("x", region_.x, "The region, in shares of the width from the left").within(0, 1);
    plugin.param("y", region_.y, "The region, in shares of the height from the top").within(0, 1);
  }

  void open(FieldContext& context) override {
    colour_ = named(name_);
    if (hue_) {
      if (hue_->size() != 2) throw BadInput("\"hue\" takes two angles, as in [330, 30]", "hue");
      colour_.hue_from = hue_->front();
      colour_.hue_to = hue_->back();
    }
    colour_.saturation = saturation_.value_or(colour_.saturation);
    colour_.value = value_.value_or(colour_.value);
    frame_ = context.field("frame");
    width_ = context.field("width");
    height_ = context.field("height");
    stride_ = context.field("stride");
  }

  Result evaluate(const Item& /*item*/) override {
    if (frame_.read().missing()) return false;
    const std::optional<double> share = measure();
    return share ? Result(*share > share_) : misshapen();
  }

  Result compute(const Item& /*item*/) override {
    if (frame_.read().missing()) return Value();
    const std::optional<double> share = measure();
    return share ? Result(Value::of_real(*share)) : misshapen();
  }

 private:
  std::optional<double> measure() const {
    const std::string_view bytes = frame_.read().text();
    const common::Frame frame{reinterpret_cast<const std::uint8_t*>(bytes.data()),
                              width_.read().integer(), height_.read().integer(),
                              stride_.read().integer()};
    if (frame.width < 1 || frame.height < 1 || frame.stride / 3 < frame.width ||
        std::ssize(bytes) / frame.stride < frame.height) {
      return std::nullopt;
    }
    return common::colour_share(frame, colour_, region_);
  }

  static Result misshapen() {
    return Result::error("\"frame\" is not \"height\" rows of \"stride\" bytes, three to a pixel");
  }

  std::string name_ = "any";
  double share_ = 0.1;
  std::optional<std::vector<double>> hue_;
  std::optional<Range<double>> saturation_;
  std::optional<Range<double>> value_;
  common::Region region_;

  ColourRange colour_;
  Field frame_;
  Field width_;
  Field height_;
  Field stride_;
};

}  // namespace

RIFFLE_PLUGIN(Colour, "colour")
