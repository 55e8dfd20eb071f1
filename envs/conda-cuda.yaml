name: speechmarker
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - gcc  # Triton builds its launchers with it
  - pip
  - pip: [-r requirements-cuda.txt]
