/* Cuts a body into tokens, and prints tokens on their lines again. */
#include "stencil/body/text/tokens.h"

#include "stencil/body/text/diagnostics.h"
#include "stencil/program/names.h"

#include <stdlib.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$"

/* ---- Characters beyond ASCII ---- */

typedef struct code_points {
  uint32_t first;
  uint32_t last;
} code_points;

/* Among them are the spaces of no width, the marks of direction and the byte-order mark. */
static const code_points SPACES[] = {{0x85, 0x85},     {0xa0, 0xa0},     {0xad, 0xad},
                                     {0x1680, 0x1680}, {0x2000, 0x200f}, {0x2028, 0x202f},
                                     {0x205f, 0x2069}, {0x3000, 0x3000}, {0xfeff, 0xfeff}};

/* Punctuation and operators. All other characters may be in a variable's name. */
static const code_points SYMBOLS[] = {{0x80, 0xb4},     {0xb6, 0xbf},     {0xd7, 0xd7},
                                      {0xf7, 0xf7},     {0x37e, 0x37e},   {0x2010, 0x205e},
                                      {0x2190, 0x2bff}, {0x3001, 0x3020}, {0xff01, 0xff65}};

#define IS_IN(table, point) is_in(table, sizeof(table) / sizeof *(table), point)

static bool is_in(const code_points *table, size_t count, uint32_t point) {
  for (size_t i = 0; i < count; i++)
    if (point >= table[i].first && point <= table[i].last)
      return true;
  return false;
}

/* The bytes of the character of UTF-8 beyond ASCII that starts the text, or 0 if none does. */
static size_t decode(const char *text, uint32_t *point) {
  const unsigned char lead = (unsigned char)*text;
  if (lead < 0xc2 || lead > 0xf4)
    return 0;
  const size_t length = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
  *point = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80)
      return 0;
    *point = *point << 6 | (text[i] & 0x3fU);
  }
  return length;
}

/* These two return the bytes of such a character at the start of the text, or 0. */
static size_t space_at(const char *text) {
  uint32_t point = 0;
  const size_t length = decode(text, &point);
  if (length > 0)
    return IS_IN(SPACES, point) ? length : 0;
  /* Ctrl-Z ends the files of some old editors. */
  return *text && strchr(" \t\f\v\x1a", *text);
}

static size_t letter_at(const char *text) {
  uint32_t point = 0;
  const size_t length = decode(text, &point);
  if (length > 0)
    return IS_IN(SPACES, point) || IS_IN(SYMBOLS, point) ? 0 : length;
  return *text && strchr(LETTERS DIGITS, *text);
}

/* ---- One token ---- */

static const char LONG_SYMBOLS[] = " %:%: ... <<= >>= -> ++ -- << >> <= >= == != && || *= /= %= +="
                                   " -= &= ^= |= ## <: :> <% %> %: ";
static const char *const DIGRAPHS[][2] = {{"<:", "["}, {":>", "]"}, {"<%", "{"},
                                          {"%>", "}"}, {"%:", "#"}, {"%:%:", "##"}};

static size_t number_length(const char *text) {
  size_t length = 0;
  /* An exponent may have a sign. */
  do
    length += 1 + strspn(text + length + 1, LETTERS DIGITS ".");
  while (strchr("eEpP", text[length - 1]) && (text[length] == '+' || text[length] == '-'));
  return length;
}

/* Returns 0 if the line does not close the quotes. */
static size_t quoted_length(const char *text) {
  for (size_t i = 1; text[i] && text[i] != '\n'; i++) {
    if (text[i] == *text)
      return i + 1;
    if (text[i] == '\\' && text[i + 1])
      i++;
  }
  return 0;
}

static size_t symbol_length(const char *text) {
  for (size_t length = strnlen(text, 4); length > 1; length--)
    if (!memchr(text, ' ', length) && clmvi_is_among(text, length, LONG_SYMBOLS))
      return length;
  uint32_t point = 0;
  const size_t length = decode(text, &point);
  return length > 0 ? length : 1;
}

/* The length of the token that starts the text, which is not empty. */
static size_t measure(const char *text, clmvi_token_kind *kind) {
  size_t length = 0;
  if (strspn(text + (*text == '.'), DIGITS) > 0) {
    *kind = CLMVI_TOKEN_NUMBER;
    return number_length(text);
  }
  while (letter_at(text + length) > 0)
    length += letter_at(text + length);
  *kind = CLMVI_TOKEN_WORD;
  if (length == 0 && strchr("\"'", *text)) {
    length = quoted_length(text);
    *kind = CLMVI_TOKEN_QUOTED;
  }
  if (length > 0)
    return length;
  *kind = CLMVI_TOKEN_SYMBOL;
  return symbol_length(text);
}

static const char *without_digraph(const char *text) {
  for (size_t i = 0; i < sizeof DIGRAPHS / sizeof *DIGRAPHS; i++)
    if (strcmp(text, DIGRAPHS[i][0]) == 0)
      return DIGRAPHS[i][1];
  return text;
}

static cl_int allocate_spelling(clmvi_spellings *spellings, size_t bytes, char **memory) {
  CLMVI_TRY(CLMVI_RESERVE(spellings, 1));
  *memory = spellings->items[spellings->count++] = calloc(bytes, 1);
  return clmvi_allocated(*memory, bytes);
}

cl_int clmvi_token_respell(clmvi_token *token, clmvi_spellings *spellings, const char *text,
                           bool *whole) {
  const size_t length = strlen(text);
  char *copy = NULL;
  CLMVI_TRY(allocate_spelling(spellings, length + 1, &copy));
  memcpy(copy, text, length + 1);
  token->text = without_digraph(copy);
  token->not_a_call = false;
  *whole = measure(text, &token->kind) == length;
  return CL_SUCCESS;
}

void clmvi_spellings_release(clmvi_spellings *spellings) {
  for (size_t i = 0; i < spellings->count; i++)
    free(spellings->items[i]);
  free(spellings->items);
}

bool clmvi_is_one_of(const clmvi_token *token, const char *words) {
  return token->kind != CLMVI_TOKEN_QUOTED &&
         clmvi_is_among(token->text, strlen(token->text), words);
}

bool clmvi_spells(const clmvi_token *token, const char *name, const char *suffix) {
  const size_t length = strlen(name);
  return strncmp(token->text, name, length) == 0 && strcmp(token->text + length, suffix) == 0;
}

/* ---- A whole body ---- */

/* A body whose continued lines are joined, and whose other lines end in \n. */
typedef struct joined {
  char *text;
  int *lines; /* where each byte came from */
} joined;

static void join_lines(joined *result, const char *body) {
  size_t count = 0;
  for (int line = 1; *body;) {
    /* As in compilers, space may follow the backslash. */
    const bool is_backslash = *body == '\\';
    const char *end = body;
    if (is_backslash)
      end += 1 + strspn(body + 1, " \t\f\v");
    const size_t line_end = clmvi_line_end_at(end);
    if (line_end == 0) {
      result->lines[count] = line;
      result->text[count++] = *body++;
      continue;
    }
    if (!is_backslash) {
      result->lines[count] = line;
      result->text[count++] = '\n';
    }
    line++;
    body = end + line_end;
  }
}

/* Moves past space and comments, and notes them in the next token. Stops at a comment that does not
 * end. */
static const char *skip_space(const char *text, clmvi_token *next) {
  for (;; next->spaced = true) {
    const char *close = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
    next->leads = next->leads || *text == '\n';
    if (close)
      text = close + 2;
    else if (strncmp(text, "//", 2) == 0)
      text += strcspn(text, "\n");
    else if (*text == '\n')
      text++;
    else if (space_at(text) > 0)
      text += space_at(text);
    else
      return text;
  }
}

/* `spelling` has room for every token's text. */
static cl_int split(clmvi_tokens *tokens, const joined *source, char *spelling, const char *body) {
  clmvi_token next = {.leads = true, .line = 1};
  for (const char *text = skip_space(source->text, &next); *text; text = skip_space(text, &next)) {
    next.line = source->lines[text - source->text];
    if (strncmp(text, "/*", 2) == 0)
      return clmvi_diagnose(body, next.line, "a comment is not closed");
    const size_t length = measure(text, &next.kind);
    next.text = without_digraph(memcpy(spelling, text, length));
    CLMVI_TRY(CLMVI_APPEND(tokens, next));
    spelling += length + 1;
    text += length;
    next = (clmvi_token){.line = next.line};
  }
  const clmvi_token end = {.text = "", .line = next.line, .leads = true};
  return CLMVI_APPEND(tokens, end);
}

cl_int clmvi_tokens_read(clmvi_tokens *tokens, clmvi_spellings *spellings, const char *body) {
  if (strncmp(body, "\xff\xfe", 2) == 0 || strncmp(body, "\xfe\xff", 2) == 0)
    return clmvi_diagnose(body, 0, "the text is UTF-16; save it as UTF-8");
  const size_t bytes = strlen(body) + 1;
  char *spelling = NULL;
  joined source = {0};
  CLMVI_TRY(allocate_spelling(spellings, 2 * bytes, &spelling));
  CLMVI_TRY(allocate_spelling(spellings, bytes, &source.text));
  source.lines = calloc(bytes, sizeof *source.lines);
  CLMVI_TRY(clmvi_allocated(source.lines, bytes * sizeof *source.lines));
  join_lines(&source, body);
  const cl_int status = split(tokens, &source, spelling, body);
  free(source.lines);
  return status;
}

cl_int clmvi_tokens_check_characters(const clmvi_tokens *tokens, const char *body) {
  for (const clmvi_token *token = tokens->items; token->kind != CLMVI_TOKEN_END; token++) {
    const unsigned char first = (unsigned char)*token->text;
    uint32_t point = 0;
    if (token->kind != CLMVI_TOKEN_SYMBOL)
      continue;
    if (decode(token->text, &point) > 0)
      return clmvi_diagnose(body, token->line, "the character %s (U+%04X) is not one of OpenCL C's",
                            token->text, (unsigned)point);
    if (first < ' ' || first > '~')
      return clmvi_diagnose(
          body, token->line,
          "the byte 0x%02X is outside a comment, and is no character of OpenCL C or "
          "UTF-8",
          first);
    if (first == '\\')
      return clmvi_diagnose(body, token->line, "a backslash continues a line only at its very end");
  }
  return CL_SUCCESS;
}

cl_int clmvi_token_check_prefix(const clmvi_token *name, int line, const char *body) {
  if (strncmp(name->text, "clmv_", 5) == 0 || strncmp(name->text, "CLMV_", 5) == 0)
    return clmvi_diagnose(body, line, "names that begin with %.5s are the library's", name->text);
  return CL_SUCCESS;
}

const clmvi_token *clmvi_line_end(const clmvi_token *token) {
  do
    token++;
  while (!token->leads);
  return token;
}

/* ---- Printing ---- */

void clmvi_print_at(clmvi_printer *printer, const clmvi_token *place, const char *text) {
  for (; printer->line < place->line; printer->line++)
    CLMVI_PRINT(printer, "\n");
  CLMVI_PRINT(printer, " %s", text);
}

void clmvi_print_token(clmvi_printer *printer, const clmvi_token *token) {
  CLMVI_PRINT(printer, "%s%s", token->spaced ? " " : "", token->text);
}

void clmvi_print_typed(clmvi_printer *printer, const clmvi_token *first, const clmvi_token *end) {
  for (const clmvi_token *token = first; token < end; token++) {
    for (; printer->line < token->line; printer->line++)
      CLMVI_PRINT(printer, "%s", token->leads ? "\n" : "\\\n");
    clmvi_print_token(printer, token);
  }
}
