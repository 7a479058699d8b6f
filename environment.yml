# conda env create -f environment.yml && conda activate replication
# The lock file is the one list of versions: this only hands it to pip.
name: replication
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.lock
      - -e .
