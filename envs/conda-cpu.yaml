name: speechmarker
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - pytorch-cpu=2.14.1  # the latest on conda-forge
  - pip
  - pip: [-r libraries.txt]
