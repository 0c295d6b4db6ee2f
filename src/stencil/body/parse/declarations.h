/* What the words and the declarators of a declaration mean. grammar.c reads them. */
#ifndef CLMVI_STENCIL_BODY_PARSE_DECLARATIONS_H
#define CLMVI_STENCIL_BODY_PARSE_DECLARATIONS_H

#include "stencil/body/parse/parser.h"

/* What stands before the declarators, as "const uint" in "const uint a, *b". */
typedef struct clmvi_specifiers {
  clmvi_c_type type;
  bool has_type;
  bool is_unsigned;
  bool is_const;
  bool is_typedef;
} clmvi_specifiers;

enum { CLMVI_LENGTH_LEFT_OUT = -1, CLMVI_LENGTH_UNKNOWN = 0 };

/* One name with its stars and brackets. */
typedef struct clmvi_declarator {
  const clmvi_token *name; /* NULL in a cast */
  int levels;
  int dimensions; /* that follow the name at once */
  int64_t lengths[CLMVI_MAX_DIMENSIONS];
} clmvi_declarator;

bool clmvi_is_qualifier(const clmvi_token *token);
bool clmvi_starts_type(const clmvi_parser *self, const clmvi_token *token);

/* Whether the next token belongs to the specifiers. */
bool clmvi_has_specifier(const clmvi_parser *self, const clmvi_specifiers *found);

/* Takes in a word that names a type by itself, such as int, float4 or a typedef's name. */
void clmvi_specify(const clmvi_parser *self, clmvi_specifiers *found, const clmvi_token *word);

/* What a length or an enumerator can be. */
clmvi_range clmvi_value_if_constant(clmvi_node *node);

/* Declares a constant of an enum, and returns the value that follows its own. */
clmvi_integer clmvi_declare_enumerator(clmvi_parser *self, const clmvi_token *name,
                                       clmvi_integer value);

/* Closes the scope of a struct or a union, and keeps its variables as members. */
void clmvi_close_members(clmvi_parser *self, size_t scope);

/* Declares a variable or a typedef. It is in scope in its own initialiser. */
clmvi_variable *clmvi_declare_variable(clmvi_parser *self, const clmvi_specifiers *specifiers,
                                       const clmvi_declarator *declarator);

/* Gives it the lengths and the value that follow from its initialiser, which may be NULL. */
void clmvi_complete_variable(clmvi_variable *variable, const clmvi_specifiers *specifiers,
                             clmvi_declarator *declarator, clmvi_node *initialiser);

#endif
