#include "support/sha256.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>

#include "support/errors.hpp"

namespace riffle::host {
namespace {

class Digest {
 public:
  Digest() { check(context_ ? EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) : 0); }

  void add(std::string_view bytes) {
    check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
  }

  std::string hex() {
    std::array<unsigned char, 32> bytes{};
    check(EVP_DigestFinal_ex(context_.get(), bytes.data(), nullptr));
    return fmt::format("{:02x}", fmt::join(bytes, ""));
  }

 private:
  static void check(int status) {
    if (status != 1) throw std::runtime_error("OpenSSL could not compute a SHA-256 hash");
  }

  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string sha256(std::string_view bytes) {
  Digest digest;
  digest.add(bytes);
  return digest.hex();
}

std::string sha256_of_file(const std::filesystem::path& path, std::int64_t bytes) {
  std::ifstream file(path, std::ios::binary);
  Digest digest;
  std::string block(std::size_t{1} << 16, '\0');
  for (; file && bytes > 0; bytes -= file.gcount()) {
    file.read(block.data(), std::min<std::int64_t>(std::ssize(block), bytes));
    digest.add(std::string_view(block).substr(0, file.gcount()));
  }
  if (!file && !file.eof()) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return digest.hex();
}

}  // namespace riffle::host
