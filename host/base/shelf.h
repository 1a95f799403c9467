// A shared owner of constant arrays. They are freed when its last user lets go.
#pragma once

#include <stddef.h>

#include "base/error.h"

struct shelf;

// NULL if there is no memory.
struct shelf *shelf_create(void);
struct shelf *shelf_share(struct shelf *shelf);
void shelf_release(struct shelf *shelf);

// Takes over an allocation and returns it. Given NULL, or no memory, it returns NULL.
void *shelf_keep(struct shelf *shelf, void *bytes);
void *shelf_copy(struct shelf *shelf, const void *bytes, size_t size);
// A formatted text; NULL if there is no memory.
const char *shelf_print(struct shelf *shelf, const char *format, ...) PRINTF_LIKE(2, 3);
