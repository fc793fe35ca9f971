#include "frontend/files/picture.h"

#include <memory>

#include <png.h>
#include <turbojpeg.h>

#include "core/error.h"

namespace onnxferry {
namespace {

constexpr int64_t kMostPixels = int64_t{1} << 27;

bool IsPng(std::string_view file) { return file.starts_with("\x89PNG"); }

Tensor Canvas(int64_t height, int64_t width) {
  Require(height * width <= kMostPixels, "the picture has ", width, " by ", height,
          " pixels, and the limit is ", kMostPixels, " in all");
  return Tensor::Zeros(kUint8, {height, width, 3});
}

Tensor DecodePng(std::string_view file) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_imagep)> freed(&image, png_image_free);
  const auto require = [&](int done) { Require(done != 0, "the PNG is damaged: ", image.message); };
  require(png_image_begin_read_from_memory(&image, file.data(), file.size()));
  image.format = PNG_FORMAT_RGB;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Tensor pixels = Canvas(image.height, image.width);
  require(png_image_finish_read(&image, nullptr, pixels.mutable_bytes().data(), 0, nullptr));
  return pixels;
}

Tensor DecodeJpeg(std::string_view file) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const auto require = [&](int status) {
    Require(status == 0, "the JPEG is damaged: ", tjGetErrorStr2(decoder.get()));
  };
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0, height = 0, subsampling = 0, colours = 0;
  require(tjDecompressHeader3(decoder.get(), bytes, file.size(), &width, &height, &subsampling,
                              &colours));
  Tensor pixels = Canvas(height, width);
  require(tjDecompress2(decoder.get(), bytes, file.size(), pixels.mutable_values<uint8_t>().data(),
                        width, 0, height, TJPF_RGB, TJFLAG_LIMITSCANS));
  return pixels;
}

}  // namespace

bool IsPicture(std::string_view file) { return IsPng(file) || file.starts_with("\xFF\xD8\xFF"); }

Tensor DecodePicture(std::string_view file) {
  return IsPng(file) ? DecodePng(file) : DecodeJpeg(file);
}

}  // namespace onnxferry
