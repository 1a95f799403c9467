// Shorthand for the rows of the schema table. OWNER is the struct that a block fills.
#pragma once

#include "scene/schema.h"

#define NAMES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define KEY(member, type) #member, type, offsetof(struct OWNER, member)
// NOLINTNEXTLINE(bugprone-macro-parentheses): it names a member
#define KEY_IN(part, member, type) #member, type, offsetof(struct OWNER, part.member)
#define SURFACE(member) KEY_IN(surface, member, KEY_NUMBER)
