name: speechmarker
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - pytorch-cpu=2.10.0  # older than pip's, but known to be built for this Python
  - pip
  - pip: [-r libraries.txt]
