case_sources = embed.process(
  'cases/drag.yaml',
  'cases/fountain.yaml',
  'cases/lj-liquid.yaml',
  'cases/lj-mixed.yaml',
  'cases/lj-wide.yaml',
  'cases/mud-dry.yaml',
  'cases/mud-wet.yaml',
  'cases/rubble.yaml',
  'cases/spray.yaml',
)
