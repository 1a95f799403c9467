fuzz_targets = static_library(
  'fuzz_targets',
  'entry.c',
  'particles.c',
  'scene.c',
  'targets.c',
  dependencies: core_dependency,
)

test(
  'fuzz_seeds',
  executable('seeds_test', 'seeds.c', link_with: [fuzz_targets, support], dependencies: [core_dependency, cmocka]),
  workdir: meson.current_source_dir(),
)

# ci/fuzz builds this one, with clang.
executable(
  'fuzzer',
  link_whole: fuzz_targets,
  link_args: '-fsanitize=fuzzer',
  dependencies: core_dependency,
  build_by_default: false,
)
