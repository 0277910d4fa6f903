# From the root of a clone: conda env create -f environment.yml, conda activate mlpcore, mlpcore open
name: mlpcore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --editable .  # pyproject.toml lists the requirements.
