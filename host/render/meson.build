render_libraries = [
  compiler.find_library('embree3', has_headers: 'embree3/rtcore.h', required: get_option('render')),
  dependency('libpng', required: get_option('render'), include_type: 'system'),
  dependency('freetype2', required: get_option('render'), include_type: 'system'),
  dependency('fontconfig', required: get_option('render'), include_type: 'system'),
]
render_sources = files(
  'camera.c',
  'canvas.c',
  'ellipsoids.c',
  'film.c',
  'instances.c',
  'legend.c',
  'letters.c',
  'light.c',
  'movie.c',
  'palette.c',
  'render.c',
  'strokes.c',
  'subject.c',
  'world.c',
)

foreach library : render_libraries
  if not library.found()
    render_libraries = []
    render_sources = files('absent.c')
  endif
endforeach
summary('render', render_libraries.length() > 0, bool_yn: true)
