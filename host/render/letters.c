// Finds a font with Fontconfig, and draws its glyphs with FreeType.
#include "render/letters.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H

#include "base/memory.h"

static const float INK[3] = {0.012F, 0.012F, 0.014F};

struct letters {
    FT_Library library;
    FT_Face face;
    int size;
};

static bool open_face(struct letters *letters)
{
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *wanted = FcNameParse((const FcChar8 *)"sans-serif:scalable=true");
    FcPattern *found = NULL;
    FcResult result = FcResultNoMatch;
    if (config && wanted && FcConfigSubstitute(config, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        found = FcFontMatch(config, wanted, &result);
    }
    FcChar8 *path = NULL;
    const bool opened = found && FcPatternGetString(found, FC_FILE, 0, &path) == FcResultMatch &&
                        FT_New_Face(letters->library, (const char *)path, 0, &letters->face) == 0;
    if (found)
        FcPatternDestroy(found);
    if (wanted)
        FcPatternDestroy(wanted);
    if (config)
        FcConfigDestroy(config);
    return opened;
}

silt_status letters_open(int size, struct letters **letters, silt_error *error)
{
    *letters = allocate(1, sizeof **letters);
    if (!*letters || FT_Init_FreeType(&(*letters)->library))
        return FAIL_MEMORY(error);
    (*letters)->size = size;
    if (!open_face(*letters) || FT_Set_Pixel_Sizes((*letters)->face, 0, (FT_UInt)size))
        return FAIL(error, SILT_BAD_INPUT,
                    "there is no font for the picture's labels; install one (on Debian: "
                    "fonts-dejavu-core)");
    return SILT_OK;
}

int letters_size(const struct letters *letters)
{
    return letters->size;
}

int letters_width(const struct letters *letters, const char *text)
{
    return letters_draw(letters, &(struct canvas){0}, 0, 0, text);
}

int letters_draw(const struct letters *letters, struct canvas *canvas, int x, int y,
                 const char *text)
{
    const int baseline = y + letters->size * 3 / 8;
    for (; *text; text++) {
        const FT_ULong code = *text >= ' ' && *text <= '~' ? (FT_ULong)*text : '?';
        if (FT_Load_Char(letters->face, code,
                         FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT))
            continue;
        const FT_GlyphSlotRec *glyph = letters->face->glyph;
        for (int row = 0; row < (int)glyph->bitmap.rows; row++)
            for (int column = 0; column < (int)glyph->bitmap.width; column++)
                canvas_blend(canvas, x + glyph->bitmap_left + column,
                             baseline - glyph->bitmap_top + row, INK,
                             glyph->bitmap.buffer[row * glyph->bitmap.pitch + column] / 255.0);
        x += (int)(glyph->advance.x / 64);
    }
    return x;
}

void letters_free(struct letters *letters)
{
    if (letters && letters->library)
        FT_Done_FreeType(letters->library); // and its face
    free(letters);
}
