name: speechmarker
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - gcc  # Triton builds its launchers with it
  - pip
  - pip: [-r requirements-cuda.txt]
