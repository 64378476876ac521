#include "io/assimp/assimp_import.h"

#include "core/error.h"
#include "io/fbx/fbx_import.h"
#include "io/obj/obj_import.h"
#include "io/ply/ply_import.h"

namespace lightproof::internal {

Model import_with_assimp(const Path& file, const ImportTarget& target) {
  if (!std::filesystem::is_regular_file(file)) throw InputError(file.string() + ": there is no such file");
  if (extension_of(file) == ".fbx") return import_fbx(file, target);
  return extension_of(file) == ".obj" ? import_obj(file, target) : import_ply(file, target);
}

}  // namespace lightproof::internal
