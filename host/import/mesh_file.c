// Walks the nodes of the scene that Assimp reads, and gathers their triangles.
#include "import/mesh_file.h"

#ifdef SILT_HAS_ASSIMP

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

// Assimp's own messages for these do not name the cause.
static silt_status check_readable(const char *path, silt_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, SILT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    const int first = fgetc(file), cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return FAIL(error, SILT_BAD_INPUT, "cannot read %s: %s", path, strerror(cause));
    return first == EOF ? FAIL(error, SILT_BAD_INPUT, "%s: the file is empty", path) : SILT_OK;
}

// Points and lines are left out.
static silt_status copy_triangles(const struct aiMesh *source, struct mesh *mesh, silt_error *error)
{
    TRY(mesh_allocate(mesh, source->mNumVertices, source->mNumFaces, error));
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->vertices[3 * i] = source->mVertices[i].x;
        mesh->vertices[3 * i + 1] = source->mVertices[i].y;
        mesh->vertices[3 * i + 2] = source->mVertices[i].z;
    }
    mesh->triangle_count = 0;
    for (size_t k = 0; k < source->mNumFaces; k++) {
        if (source->mFaces[k].mNumIndices != 3)
            continue;
        for (int corner = 0; corner < 3; corner++)
            mesh->triangles[3 * mesh->triangle_count + corner] = source->mFaces[k].mIndices[corner];
        mesh->triangle_count++;
    }
    if (mesh->triangle_count == 0)
        mesh->vertex_count = 0;
    return SILT_OK;
}

static void place(struct mesh *mesh, const struct aiNode *node)
{
    for (; node; node = node->mParent) {
        const struct aiMatrix4x4 *m = &node->mTransformation;
        const double matrix[3][3] = {
            {m->a1, m->a2, m->a3}, {m->b1, m->b2, m->b3}, {m->c1, m->c2, m->c3}};
        mesh_transform(mesh, matrix, (const double[3]){m->a4, m->b4, m->c4});
    }
}

static silt_status gather(const struct aiScene *scene, const struct aiNode *node, struct mesh *mesh,
                          silt_error *error)
{
    for (size_t k = 0; k < node->mNumMeshes; k++) {
        struct mesh piece = {0};
        silt_status status = copy_triangles(scene->mMeshes[node->mMeshes[k]], &piece, error);
        if (status == SILT_OK) {
            place(&piece, node);
            status = mesh_append(mesh, &piece, error);
        }
        mesh_free(&piece);
        TRY(status);
    }
    for (size_t k = 0; k < node->mNumChildren; k++)
        TRY(gather(scene, node->mChildren[k], mesh, error));
    return SILT_OK;
}

static silt_status import(const char *path, struct mesh *mesh, silt_error *error)
{
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = aiImportFileExWithProperties(
        path, aiProcess_ValidateDataStructure | aiProcess_Triangulate, NULL, settings);
    aiReleasePropertyStore(settings);
    if (!scene)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s: cannot read a mesh (OBJ, STL, PLY, glTF or the like) from it: %s", path,
                    aiGetErrorString());
    const silt_status status =
        scene->mRootNode ? gather(scene, scene->mRootNode, mesh, error) : SILT_OK;
    aiReleaseImport(scene);
    return status;
}

static silt_status read_and_weld(const char *path, struct mesh *mesh, silt_error *error)
{
    TRY(check_readable(path, error));
    TRY(import(path, mesh, error));
    for (size_t k = 0; k < 3 * mesh->vertex_count; k++)
        if (!isfinite(mesh->vertices[k]))
            return FAIL(error, SILT_BAD_INPUT, "%s: a vertex is not finite", path);
    TRY(mesh_weld(mesh, error));
    if (mesh->triangle_count == 0)
        return FAIL(error, SILT_BAD_INPUT, "%s: the file has no faces with three distinct corners",
                    path);
    return SILT_OK;
}

silt_status mesh_file_read(const char *path, struct mesh *mesh, silt_error *error)
{
    const silt_status status = read_and_weld(path, mesh, error);
    if (status != SILT_OK)
        mesh_free(mesh);
    return status;
}

#else

silt_status mesh_file_read(const char *path, struct mesh *mesh, silt_error *error)
{
    (void)mesh;
    return FAIL(error, SILT_BAD_INPUT,
                "cannot read %s: this silt was built without mesh files. Install Assimp (on "
                "Debian: libassimp-dev), and build with -Dassimp=enabled",
                path);
}

#endif
