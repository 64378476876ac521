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

# Brings .env-python up to date with what the Python tests need.
make_python_environment() {
  if ! cmp -s tests/python/requirements.txt .env-python/made-from.txt; then
    python3 -m venv --clear .env-python
    .env-python/bin/pip install --quiet --no-compile --disable-pip-version-check -r tests/python/requirements.txt
    cp tests/python/requirements.txt .env-python/made-from.txt
  fi
}
