// The build runs this program as `make_tables ltc|blue_noise FILE` to write each look-up table.
#include <fstream>
#include <string_view>

#include "tables/tables.h"

namespace {

template <class T>
int write(const char* path, const std::vector<T>& values) {
  std::ofstream out(path, std::ios::binary);
  out.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size() * sizeof(T)));
  return out.flush() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  return std::string_view(argv[1]) == "ltc" ? write(argv[2], lightproof::internal::fit_ltc_table())
                                            : write(argv[2], lightproof::internal::make_blue_noise());
}
