/* The state of a parser: its place among the tokens, the nodes that it makes, and its scopes. After
 * the first error it sees only the end of the body, so the grammar need not test for failure. */
#ifndef CLMVI_STENCIL_BODY_PARSE_PARSER_H
#define CLMVI_STENCIL_BODY_PARSE_PARSER_H

#include "stencil/body/text/diagnostics.h"
#include "stencil/body/tree/syntax.h"

enum { CLMVI_SCOPE_BUCKETS = 256 };

typedef struct clmvi_parser {
  clmvi_tree *tree;
  const clmvi_problem *problem;
  const clmvi_token *next;
  const clmvi_token *end;
  clmvi_variable *newest[CLMVI_SCOPE_BUCKETS];  /* of the variables in scope, by their hashes */
  clmvi_variable *members[CLMVI_SCOPE_BUCKETS]; /* of all structs so far, likewise */
  int depth;
  bool is_in_functions;
  clmvi_c_type result; /* of the function at hand */
  cl_int status;
  clmvi_node spare; /* stands for every node after a error */
} clmvi_parser;

/* Takes the arguments of clmvi_diagnose from the line on. */
#define CLMVI_SYNTAX_ERROR(parser, ...)                                                            \
  do {                                                                                             \
    if ((parser)->status == CL_SUCCESS)                                                            \
      (parser)->status = clmvi_diagnose((parser)->tree->body, __VA_ARGS__);                        \
    (parser)->next = (parser)->end;                                                                \
  } while (0)

/* Fails if a name has the library's prefix. */
void clmvi_refuse_library_name(clmvi_parser *self, const clmvi_token *name);

/* Moves past the next token, and returns it. */
const clmvi_token *clmvi_take(clmvi_parser *self);
/* Refuses any other token. */
const clmvi_token *clmvi_take_name(clmvi_parser *self);

/* Moves past the next token if it is `text`. The second fails if it is not. */
bool clmvi_accept(clmvi_parser *self, const char *text);
void clmvi_expect(clmvi_parser *self, const char *text);

/* Whether the list that `close` ends goes on. Moves past the end, or fails if none comes. */
bool clmvi_goes_on(clmvi_parser *self, const char *close);

/* Moves past a pair of brackets of any kind. */
void clmvi_skip_brackets(clmvi_parser *self);

/* Moves past pragmas and attributes, and returns whether there was one. */
bool clmvi_skip_hints(clmvi_parser *self);

/* Counts one more level of nesting. The caller takes it back. */
void clmvi_descend(clmvi_parser *self);

/* A node in the making. */
typedef struct clmvi_open_node {
  const clmvi_token *first;
  const clmvi_token *token;
  clmvi_node *child; /* the first */
  clmvi_node *last;
} clmvi_open_node;

/* Begins a node at the next token, or with a first child that has been parsed. */
clmvi_open_node clmvi_node_open(const clmvi_parser *self);
clmvi_open_node clmvi_node_open_with(const clmvi_parser *self, clmvi_node *child);
void clmvi_node_add(clmvi_open_node *open, clmvi_node *child);

/* Ends it before the next token, and gives it its type. */
clmvi_node *clmvi_node_close(clmvi_parser *self, const clmvi_open_node *open, clmvi_node_kind kind);

size_t clmvi_bucket_of(const char *name);

/* Scopes. Closing one takes the count of variables at its opening. */
clmvi_variable *clmvi_declare(clmvi_parser *self, const clmvi_token *name, clmvi_role role);
clmvi_variable *clmvi_look_up(const clmvi_parser *self, const clmvi_token *name);
void clmvi_close_scope(clmvi_parser *self, size_t opened);

#endif
