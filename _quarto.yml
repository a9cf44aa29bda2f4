project:
  type: default
  output-dir: _output
  execute-dir: project
  render:
  - paper.qmd
title: How language models rate applicants for credit, jobs and housing
subtitle: A replication of Chupilkin's conjoint study
metadata-files:
- manuscript/formats.yml
evenhand:
  data: data/open-models
