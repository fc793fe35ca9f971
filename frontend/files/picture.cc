#include "frontend/files/picture.h"

#include <algorithm>
#include <memory>
#include <vector>

#include <libexif/exif-data.h>
#include <png.h>
#include <turbojpeg.h>

#include "absl/cleanup/cleanup.h"
#include "core/error.h"
#include "frontend/files/byte_cursor.h"

namespace onnxferry {
namespace {

using namespace std::string_view_literals;

constexpr int64_t kMostPixels = int64_t{1} << 27;
constexpr int kRgb = 3;
constexpr int kCmyk = 4;

bool IsPng(std::string_view file) { return file.starts_with("\x89PNG"); }

Tensor Canvas(int64_t height, int64_t width, int channels = kRgb) {
  Require(height * width <= kMostPixels, "the picture has ", width, " by ", height,
          " pixels, and the limit is ", kMostPixels, " in all");
  return Tensor::Uninitialized(kUint8, {height, width, channels});
}

// libpng's simplified interface would correct the gamma and blend the alpha.
Tensor DecodePng(std::string_view file) {
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, const char* reason) { Reject("the PNG is damaged: ", reason); },
      [](png_structp, const char* /*warning*/) {});
  png_infop info = png_create_info_struct(png);
  const absl::Cleanup destroy = [&] { png_destroy_read_struct(&png, &info, nullptr); };
  if (!info) throw std::bad_alloc();
  ByteCursor cursor(file);
  png_set_read_fn(png, &cursor, [](png_structp reading, png_bytep to, size_t count) {
    std::ranges::copy(static_cast<ByteCursor*>(png_get_io_ptr(reading))->Take(count, "PNG"), to);
  });

  png_read_info(png, info);
  Tensor pixels = Canvas(png_get_image_height(png, info), png_get_image_width(png, info));
  for (auto set : {png_set_expand, png_set_strip_16, png_set_strip_alpha, png_set_gray_to_rgb}) {
    set(png);
  }
  std::vector<png_bytep> rows;
  for (int64_t y = 0; y < pixels.size(0); ++y) {
    rows.push_back(&pixels.mutable_values<uint8_t>()[y * pixels.size(1) * kRgb]);
  }
  png_read_image(png, rows.data());
  return pixels;
}

// JPEG files hold the inks inverted.
Tensor FromInks(const Tensor& cmyk) {
  Tensor pixels = Canvas(cmyk.size(0), cmyk.size(1));
  const uint8_t* inks = cmyk.values<uint8_t>().data();
  uint8_t* to = pixels.mutable_values<uint8_t>().data();
  for (int64_t i = 0; i < cmyk.count(); i += kCmyk) {
    const int black = inks[i + kRgb];
    for (int c = 0; c < kRgb; ++c) *to++ = black - (255 - inks[i + c]) * black / 256;
  }
  return pixels;
}

Tensor DecodeJpeg(std::span<const unsigned char> file) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const auto require = [&](int status) {
    Require(status == 0, "the JPEG is damaged: ", tjGetErrorStr2(decoder.get()));
  };
  int width = 0, height = 0, subsampling = 0, colours = 0;
  require(tjDecompressHeader3(decoder.get(), file.data(), file.size(), &width, &height,
                              &subsampling, &colours));
  Require(width > 0 && height > 0, "the JPEG is damaged: it holds no picture");
  const bool has_inks = colours == TJCS_CMYK || colours == TJCS_YCCK;
  Tensor pixels = Canvas(height, width, has_inks ? kCmyk : kRgb);
  require(tjDecompress2(decoder.get(), file.data(), file.size(),
                        pixels.mutable_values<uint8_t>().data(), width, 0, height,
                        has_inks ? TJPF_CMYK : TJPF_RGB, TJFLAG_LIMITSCANS | TJFLAG_STOPONWARNING));
  return has_inks ? FromInks(pixels) : pixels;
}

// From 1, which is upright, to 8.
int ExifOrientation(std::span<const unsigned char> jpeg) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(jpeg.data(), jpeg.size()), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (!entry || entry->size < sizeof(ExifShort)) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

Tensor Upright(const Tensor& stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const int64_t height = stored.size(0), width = stored.size(1);
  Tensor pixels = transposed ? Canvas(width, height) : Canvas(height, width);
  const uint8_t* from = stored.values<uint8_t>().data();
  uint8_t* to = pixels.mutable_values<uint8_t>().data();
  for (int64_t row = 0; row < height; ++row) {
    for (int64_t column = 0; column < width; ++column, from += kRgb) {
      const int64_t y = from_bottom ? height - 1 - row : row;
      const int64_t x = from_right ? width - 1 - column : column;
      std::copy_n(from, kRgb, to + (transposed ? x * height + y : y * width + x) * kRgb);
    }
  }
  return pixels;
}

bool HasJfifHeader(std::string_view jpeg) {
  constexpr size_t kNameOffset = 6;
  return jpeg.starts_with("\xFF\xD8\xFF\xE0") && jpeg.substr(kNameOffset).starts_with("JFIF\0"sv);
}

}  // namespace

bool IsPicture(std::string_view file) { return IsPng(file) || file.starts_with("\xFF\xD8\xFF"); }

Tensor DecodePicture(std::string_view file) {
  if (IsPng(file)) return DecodePng(file);
  const std::span jpeg(reinterpret_cast<const unsigned char*>(file.data()), file.size());
  const Tensor stored = DecodeJpeg(jpeg);
  return HasJfifHeader(file) ? stored : Upright(stored, ExifOrientation(jpeg));
}

}  // namespace onnxferry
