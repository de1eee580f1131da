/* The study's space: storing it, reading it back, and exchanging it for an edited one. */
#include "formats/recording.h"
#include "study/internal.h"

/* A space's listed rows, as indices into their distinct values: a byte each if there are at most
 * 256 of those, otherwise four, little-endian. */
typedef struct {
    Points *values;
    GByteArray *cells;
} Listing;

static void listing_clear(Listing *listing)
{
    points_free(listing->values);
    g_byte_array_unref(listing->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static size_t cell_bytes(const Points *values)
{
    return values->count <= 256 ? 1 : 4;
}

static Listing listing_encode(const Points *listed)
{
    Listing listing = {points_new(1), g_byte_array_sized_new(1)};
    size_t count = listed ? listed->count * listed->width : 0;
    g_autofree uint32_t *indices = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        bool as_above =
            i >= listed->width && listed->values[i] == listed->values[i - listed->width];
        indices[i] = as_above ? indices[i - listed->width]
                              : (uint32_t)points_intern(listing.values, &listed->values[i]);
    }
    size_t bytes = cell_bytes(listing.values);
    g_byte_array_set_size(listing.cells, (unsigned)(count * bytes));
    for (size_t i = 0; i < count; i++)
        for (size_t b = 0; b < bytes; b++)
            listing.cells->data[i * bytes + b] = (uint8_t)(indices[i] >> 8 * b);
    return listing;
}

/* NULL if the cells do not fit the values and the shape. */
static Points *listing_decode(const Points *values, const uint8_t *cells, size_t size, size_t rows,
                              size_t width)
{
    size_t bytes = cell_bytes(values);
    if (width > size || rows > MAX(size, 1) || size != rows * width * bytes)
        return NULL;
    g_autoptr(Points) listed = points_new(width);
    g_autofree Value *row = g_new(Value, width);
    while (listed->count < rows) {
        for (size_t i = 0; i < width; i++) {
            size_t index = 0;
            for (size_t b = 0; b < bytes; b++)
                index |= (size_t)*cells++ << 8 * b;
            if (index >= values->count)
                return NULL;
            row[i] = values->values[index];
        }
        points_append(listed, row);
    }
    return g_steal_pointer(&listed);
}

static char *digest_of(const Space *space, const Listing *listing)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)space->text, (gssize)strlen(space->text) + 1);
    for (size_t i = 0; i < listing->values->count; i++) {
        const char *text = VALUE_STR(listing->values->values[i]);
        g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
    }
    g_checksum_update(sum, listing->cells->data, listing->cells->len);
    return g_strdup(g_checksum_get_string(sum));
}

/* ", p2, p1" for the parameters of SPACE; NULL if the study's are other ones. */
static bool find_columns(Study *study, const Space *space, char **columns, GError **error)
{
    sqlite3_stmt *query = sql_cached(study, "SELECT id, name FROM parameters", error);
    if (!query)
        return false;
    g_autofree int *ids = g_new0(int, space->n_parameters);
    size_t stored = 0, found = 0;
    for (; sql_next(query); stored++) {
        const char *name = (const char *)sqlite3_column_text(query, 1);
        int index = name ? space_find(space, name) : -1;
        if (index >= 0 && (size_t)index < space->n_parameters) {
            ids[index] = sqlite3_column_int(query, 0);
            found++;
        }
    }
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < space->n_parameters; i++)
        g_string_append_printf(list, ", p%d", ids[i]);
    *columns = g_string_free(list, found != stored || found != space->n_parameters);
    return sql_end(study, query, error);
}

/* Takes SPACE, whose parameters are the study's. */
static bool use_space(Study *study, Space *space, const char *digest, GError **error)
{
    copies_drop(study);
    space_free(study->space);
    study->space = space;
    g_free(study->space_digest);
    study->space_digest = g_strdup(digest);
    g_clear_pointer(&study->parameter_columns, g_free);
    return find_columns(study, space, &study->parameter_columns, error) &&
           (study->parameter_columns ||
            error_fail(error, "%s is damaged: its space and its parameters differ", study->path));
}

bool study_select_objective(Study *study, Criterion aim, GError **error)
{
    g_autofree char *digest = g_strdup(study->space_digest);
    Space *space = space_aim(study->space, aim, error);
    return space && use_space(study, space, digest, error);
}

bool stored_space_load(Study *study, int version, GError **error)
{
    g_autoptr(Points) values = points_new(1);
    sqlite3_stmt *query = sql_cached(study, "SELECT value FROM listed_values ORDER BY id", error);
    if (!query)
        return false;
    while (sql_next(query))
        points_append(values, &(Value){sql_column_value(query, 0)});
    if (!sql_end(study, query, error))
        return false;

    g_autoptr(sqlite3_stmt) row = sql_prepare(
        study, error,
        "SELECT text, file, folder, digest, listed_rows, listed_width, listed, home FROM space");
    if (!row)
        return false;
    if (!sql_next(row))
        return sql_end(study, row, error) &&
               error_fail(error, "%s is damaged: it has no space", study->path);
    const char *texts[4];
    for (int i = 0; i < 4; i++)
        if (!(texts[i] = (const char *)sqlite3_column_text(row, i)))
            return error_fail(error, "%s is damaged: its space is incomplete", study->path);

    Points *listed = NULL;
    if (sqlite3_column_type(row, 4) != SQLITE_NULL) {
        const uint8_t *cells = sqlite3_column_blob(row, 6);
        listed = listing_decode(values, cells, (size_t)sqlite3_column_bytes(row, 6),
                                (size_t)sqlite3_column_int64(row, 4),
                                (size_t)sqlite3_column_int64(row, 5));
        if (!listed)
            return error_fail(error, "%s is damaged: its list of points is unreadable",
                              study->path);
    }
    g_autofree char *folder =
        location_follow(study, texts[2], texts[1], (const char *)sqlite3_column_text(row, 7));
    g_autofree char *text = version == 1 ? space_text_with_unit_steps(texts[0]) : NULL;
    Space *space = space_parse(text ? text : texts[0], texts[1], folder, listed, error);
    if (!space) {
        g_prefix_error(error, "the space stored in %s: ", study->path);
        return false;
    }
    return use_space(study, space, texts[3], error);
}

bool stored_space_refresh(Study *study, GError **error)
{
    const Space *space = study->space;
    g_autofree char *home = location_home(study);
    return sql_exec(study, error,
                    "UPDATE space SET (text, folder, home) = (%Q, %Q, %Q) "
                    "WHERE (text, folder, home) IS NOT (%Q, %Q, %Q)",
                    space->text, space->folder, home, space->text, space->folder, home);
}

static bool store(Study *study, const Space *space, const Listing *listing, const char *digest,
                  GError **error)
{
    sqlite3_stmt *value, *row;
    if (!sql_exec(study, error, "DELETE FROM space; DELETE FROM listed_values") ||
        !(value = sql_cached(study, "INSERT INTO listed_values VALUES (?, ?)", error)) ||
        !(row = sql_cached(study, "INSERT INTO space VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", error)))
        return false;
    for (size_t i = 0; i < listing->values->count; i++) {
        sqlite3_bind_int64(value, 1, (int64_t)i);
        sql_bind_value(value, 2, listing->values->values[i]);
        if (!sql_run(study, value, error))
            return false;
    }
    sqlite3_clear_bindings(row);
    const char *texts[] = {space->text, space->file, space->folder, digest};
    for (int i = 0; i < 4; i++)
        sqlite3_bind_text(row, i + 1, texts[i], -1, SQLITE_STATIC);
    if (space->listed) {
        sqlite3_bind_int64(row, 5, (int64_t)space->listed->count);
        sqlite3_bind_int64(row, 6, (int64_t)space->listed->width);
        sqlite3_bind_blob64(row, 7, listing->cells->data, listing->cells->len, SQLITE_STATIC);
    }
    return sql_run(study, row, error);
}

bool space_contains(const Space *space, const Value *point)
{
    for (size_t i = 0; i < space->n_parameters; i++)
        if (!parameter_contains(&space->parameters[i], point[i]))
            return false;
    return space_valid(space, point);
}

static int find_parameter(const Space *space, const char *name)
{
    int index = space_find(space, name);
    return index < (int)space->n_parameters ? index : -1;
}

/* Retire the points that NEXT takes out of the space, and restore those that it brings back.
 * Points that were never on the levels, such as centre points, stay while they are valid. */
static bool retire_points(Study *study, const Space *next, GError **error)
{
    const Space *space = study->space;
    sqlite3_stmt *update = sql_cached(study, "UPDATE points SET retired = ? WHERE id = ?", error);
    if (!update || !copies_update_points(study, error))
        return false;
    g_autofree int *from = g_new(int, next->n_parameters);
    for (size_t i = 0; i < next->n_parameters; i++)
        from[i] = find_parameter(space, next->names[i]);

    g_autofree Value *point = g_new(Value, next->n_parameters);
    size_t newly_retired = 0;
    for (size_t row = 0; row < study->points->count; row++) {
        const Value *old = points_row(study->points, row);
        for (size_t i = 0; i < next->n_parameters; i++)
            point[i] = from[i] < 0 ? next->parameters[i].default_level : old[from[i]];
        bool was = point_row(study, row)->retired;
        bool retired = !space_contains(next, point) &&
                       (was || space_contains(space, old) || !space_valid(next, point));
        if (retired == was)
            continue;
        newly_retired += retired;
        sqlite3_bind_int(update, 1, retired);
        sqlite3_bind_int64(update, 2, point_row(study, row)->id);
        if (!sql_run(study, update, error))
            return false;
    }
    if (newly_retired)
        notice("%zu points of %s are no longer in its space; their runs are kept, but not used",
               newly_retired, study->path);
    return true;
}

/* Refuse a SPACE that lacks one of the study's parameters, or adds one without a default. */
static bool check_parameters(const Study *study, const Space *space, GError **error)
{
    const Space *old = study->space;
    g_autoptr(GString) names = g_string_new(NULL);
    bool kept = true;
    for (size_t i = 0; i < old->n_parameters; i++) {
        g_string_append_printf(names, "%s%s", i ? ", " : "", old->names[i]);
        kept &= find_parameter(space, old->names[i]) >= 0;
    }
    if (!kept)
        return error_fail(error,
                          "%s has the parameters %s, and %s has others; start a new study, which "
                          "'gpudse tune --from' can guide by this one",
                          study->path, names->str, space->file);
    for (size_t i = 0; i < space->n_parameters; i++)
        if (find_parameter(old, space->names[i]) < 0 && !space->parameters[i].has_default)
            return error_fail(error,
                              "%s has the parameters %s, and %s adds '%s'; say which value the old "
                              "runs had, as in '%s: {levels: ..., default: %s}'",
                              study->path, names->str, space->file, space->names[i],
                              space->names[i], VALUE_STR(space->parameters[i].default_level));
    return true;
}

/* The code that reads a new parameter is new too, and its default declares the old runs valid. */
static bool add_parameters(Study *study, const Space *space, GError **error)
{
    for (size_t i = 0; i < space->n_parameters; i++) {
        const Parameter *parameter = &space->parameters[i];
        if (find_parameter(study->space, parameter->name) >= 0)
            continue;
        if (!schema_add_parameter(study, parameter->name, parameter->default_level, error) ||
            !sql_exec(study, error, "UPDATE revisions SET leeway = %d WHERE current", LEEWAY_EDIT))
            return false;
        notice("%s has the new parameter '%s'; its points so far count as %s=%s", study->path,
               parameter->name, parameter->name, VALUE_STR(parameter->default_level));
    }
    return true;
}

/* Fit the table of points to SPACE, which is about to replace the stored space. */
static bool make_way(Study *study, const Space *space, GError **error)
{
    int64_t points;
    if (!sql_integer(study, "SELECT max(id) FROM points", &points, error))
        return false;
    return points ? check_parameters(study, space, error) && retire_points(study, space, error) &&
                        add_parameters(study, space, error)
                  : schema_set_parameters(study, space, error);
}

/* A space that only serves to sample leaves the objective to an import, and must not undo that. */
static bool keep_objective(Study *study, Space **space, GError **error)
{
    if (!space_lacks_objective(*space))
        return true;
    if (!study->space->objective_stated)
        return true;
    g_autoptr(Space) given = *space;
    *space = space_with_goal_of(given, study->space, error);
    return *space != NULL;
}

bool study_adopt(Study *study, Space *space, GError **error)
{
    g_autoptr(Space) next = space;
    sqlite3_stmt *query;
    if (!study_begin(study, error) ||
        !(query = sql_cached(study, "SELECT digest FROM space", error)))
        return false;
    g_autofree char *stored = sql_next(query) ? sql_column_text(query, 0) : NULL;
    if (!sql_end(study, query, error) || (stored && !keep_objective(study, &next, error)))
        return false;

    g_auto(Listing) listing = listing_encode(next->listed);
    g_autofree char *digest = digest_of(next, &listing);
    if (g_strcmp0(stored, digest) != 0) {
        bool ready =
            stored ? make_way(study, next, error) : schema_set_parameters(study, next, error);
        if (!ready || !store(study, next, &listing, digest, error))
            return false;
    }
    return sql_exec(study, error, "UPDATE space SET file = %Q WHERE file <> %Q", next->file,
                    next->file) &&
           use_space(study, g_steal_pointer(&next), digest, error) &&
           stored_space_refresh(study, error) && study_commit(study, error);
}
