analysis_sources = files(
  'analysis.c',
)
