name: speechmarker
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pytorch-cpu=2.13.0
  - pip
  - pip: [-r requirements.txt]
