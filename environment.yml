# The libraries and tools that scripts/build installs into .env/.
name: lightproof
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14 # the newest host compiler that nvcc 13.0 and CUDA 12.8 both accept
  - cmake>=3.25
  - ninja
  - ccache
  - embree>=4.4,<5
  - libopenimageio>=3.0
  - assimp>=6.0
  - tbb-devel
  - cli11
  - nlohmann_json
  - fmt
  - xsimd
  - meshoptimizer
  - draco
  - libdeflate
  - libboost-devel
  - gtest
