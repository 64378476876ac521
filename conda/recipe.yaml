# Build with: rattler-build build --recipe conda/recipe.yaml --channel conda-forge
package:
  name: lightproof
  version: 0.2.0

source:
  path: ..

build:
  script:
    # CUDA is built if the machine has nvcc. Its runtime is linked in, so the package needs only a driver.
    # It holds machine code for RTX 20, 30, 40 and 50, A100 and H100, so none of those compiles on its first run.
    - CUDAARCHS="75-real;80-real;86-real;89-real;90-real;120" cmake -S . -B package-build -G Ninja $CMAKE_ARGS -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=BOTH -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=BOTH -DLIGHTPROOF_TESTS=OFF
    - cmake --build package-build --parallel $CPU_COUNT
    - cmake --install package-build

requirements:
  build:
    - gxx_linux-64 14.*
    - cmake >=3.25
    - ninja
  host:
    - embree >=4.4,<5
    - libopenimageio >=3.0
    - assimp >=6.0
    - tbb-devel
    - cli11
    - nlohmann_json
    - fmt
    - xsimd
    - meshoptimizer
    - draco
    - libdeflate
    - libboost-devel
  run:
    - ${{ pin_compatible("embree", upper_bound="x") }}
    - ${{ pin_compatible("libopenimageio", upper_bound="x.x") }}
    - ${{ pin_compatible("meshoptimizer", upper_bound="x.x") }}
    - ${{ pin_compatible("draco", upper_bound="x.x.x") }}
  ignore_run_exports:
    from_package:
      - libboost-devel

tests:
  - script:
      - lightproof study $PREFIX/share/lightproof/scenes/night-street.json -o out --size 96x54 --runs 4
      - test -s out/report.html

about:
  license: MIT
  license_file: LICENSE
  summary: A reference path tracer, and a measure of how far real-time lighting is from it
