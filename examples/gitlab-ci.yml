# Add to .gitlab-ci.yml. It audits the tables that auditor.toml lists, and expects
# requirements.txt to name clusterability-auditor, by version, wheel or git URL.
audit:
  image: python:3.12
  variables:
    PIP_CACHE_DIR: $CI_PROJECT_DIR/.cache/pip
  cache:
    paths: [.cache/pip]
  before_script:
    # PyTorch's own index has the small CPU build; PyPI's brings gigabytes of CUDA.
    - pip install torch --index-url https://download.pytorch.org/whl/cpu
    - pip install -r requirements.txt
  script:
    - mkdir -p audit
    - auditor check --junit audit/junit.xml --json 'audit/{name}.json' --html 'audit/{name}.html'
  artifacts:
    when: always
    paths: [audit/]
    reports:
      junit: audit/junit.xml
