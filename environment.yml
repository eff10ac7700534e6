# All that Paraiso needs to build and to run, for a machine where you are not root. docs/clusters.md says how to use it.
name: paraiso
channels: [conda-forge]
dependencies:
  - cmake
  - fmt
  - gcc
  - gxx
  - hdf5
  - libboost-devel
  - libpng
  - make
  - nlohmann_json
  - openmpi
  - yaml-cpp
  - zlib
