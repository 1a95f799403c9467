cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

support = static_library('support', 'support.c', dependencies: [core_dependency, cmocka])

names = [
  'api',
  'binaries',
  'bonds',
  'clump',
  'colliders',
  'connect',
  'constraint_breaks',
  'constraints',
  'contact',
  'csv',
  'drag',
  'emit',
  'import',
  'forces',
  'glue',
  'instability',
  'links',
  'lives',
  'mesh',
  'motion',
  'neighbors',
  'packing',
  'pair',
  'piece_faces',
  'piece_fields',
  'piece_limits',
  'piece_mud',
  'piece_particles',
  'piece_periodic',
  'piece_shapes',
  'piece_sizes',
  'pieces',
  'resume',
  'scene',
  'solids',
  'water',
]
# Meson's default of scribbling on freed memory can hold the drivers' compiler for many minutes.
# Compiled kernels go where the Python tests keep theirs, and not among the user's.
settings = {
  'MALLOC_PERTURB_': '0',
  'SILT_KERNEL_CACHE': '',
  'XDG_CACHE_HOME': meson.project_source_root() / 'build' / 'cache',
}
foreach name : names
  program = executable(name, name + '.c', link_with: support, dependencies: [core_dependency, cmocka])
  test(name, program, timeout: 3000, env: settings)
endforeach

executable('scene_keys', 'scene_keys.c', dependencies: core_dependency)

subdir('fuzz')

shared_module(
  'faults',
  'faults.c',
  name_prefix: '',
  dependencies: [dependency('OpenCL', include_type: 'system'), compiler.find_library('dl', required: false)],
  override_options: ['b_sanitize=none'],
)
