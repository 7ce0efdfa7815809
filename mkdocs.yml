# `./run docs` builds the manual into site/, where it also works without a server or a network.
site_name: graphshift
site_description: Which graph classifier holds up when the test graphs differ from the training graphs?
strict: true
use_directory_urls: false
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
exclude_docs: "*.dot"
hooks: [tools/site_hooks.py]
extra_css: [site.css]
extra: {generator: false}
theme:
  name: material
  font: false
  palette: {primary: blue grey, accent: indigo}
  features: [navigation.tabs, navigation.footer, toc.integrate, content.code.copy]
markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/first-comparison.md
      - tutorials/molecule-model.md
      - tutorials/own-method.md
  - How to:
      - Compare methods: [settings.md, running.md, report.md, cluster.md, dvc-and-mlflow.md, your-method.md, tasks.md, environments.md]
      - Model your data: [your-data.md, using-a-model.md, inputs.md, targets.md, splits.md, python.md]
      - upgrading.md
  - Results:
      - results.md
      - results/laptop.md
      - results/bias.md
      - results/cvg.md
      - results/tuned.md
      - results/recipe.md
      - results/good.md
      - results/good-laptop.md
      - results/molecules.md
      - performance.md
  - Explanations:
      - cvg.md
      - methods.md
      - datasets.md
      - good.md
      - backbones.md
      - molecule-models.md
      - intervals.md
      - The lecture: [lecture.md, mixtures.md, hierarchical-models.md]
      - papers.md
      - architecture.md
  - Reference:
      - glossary.md
      - reference/commands.md
      - reference/settings.md
      - reference/studies.md
      - reference/methods.md
      - reference/backbones.md
      - reference/data-sets.md
      - reference/python.md
      - formats.md
