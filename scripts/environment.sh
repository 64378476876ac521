# Sourced by the other scripts.

# make_environment FILE FOLDER: brings FOLDER up to date with FILE. Returns 1 if there is no tool to do it with.
make_environment() {
  local file=$1 prefix=$PWD/$2 tool
  cmp -s "$file" "$prefix/made-from.yml" && return 0
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    command -v "$tool" >/dev/null || continue
    echo "Making $2 from $file with $tool..." >&2
    rm -rf "$prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create --quiet --prefix "$prefix" --file "$file" >&2 || exit 1
    cp "$file" "$prefix/made-from.yml"
    return 0
  done
  return 1
}

# make_python_environment [FILE FOLDER]: brings .env-python, or FOLDER, up to date with what the Python tests need.
make_python_environment() {
  local file=${1:-tests/python/requirements.txt} folder=${2:-.env-python}
  if ! cmp -s "$file" "$folder/made-from.txt"; then
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --no-compile --disable-pip-version-check -r "$file"
    cp "$file" "$folder/made-from.txt"
  fi
}

# bpy needs an old numpy, so it is kept apart from the other tests' packages.
make_blender_environment() {
  make_python_environment tests/python/requirements-blender.txt .env-blender
}
