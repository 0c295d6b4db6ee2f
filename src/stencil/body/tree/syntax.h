/* A body as a tree, after its macros are expanded. The tree tells statements, variables and the
 * types of scalars apart, and no more: finding errors is left to the compiler. */
#ifndef CLMVI_STENCIL_BODY_TREE_SYNTAX_H
#define CLMVI_STENCIL_BODY_TREE_SYNTAX_H

#include "stencil/body/text/tokens.h"
#include "stencil/body/tree/ranges.h"
#include "stencil/program/problem.h"

typedef struct clmvi_c_type {
  clmv_type number; /* opaque for a vector, a struct and what cannot be told */
  clmv_type lane;   /* of a vector; otherwise opaque */
  int levels;       /* the pointers and the dimensions of arrays that lead to it */
} clmvi_c_type;

typedef enum clmvi_role {
  CLMVI_ROLE_LOCAL, /* a variable of the body's own, or a constant of an enum */
  CLMVI_ROLE_TYPEDEF,
  CLMVI_ROLE_FUNCTION,
  CLMVI_ROLE_MEMBER, /* of a struct or a union */
  CLMVI_ROLE_NEXT,   /* NAME_next */
  CLMVI_ROLE_SCALAR,
  CLMVI_ROLE_TABLE
} clmvi_role;

enum { CLMVI_MAX_DIMENSIONS = 4 };

typedef struct clmvi_variable {
  const char *name; /* unless the stencil gives it */
  clmvi_role role;
  int index; /* of the field or the param */
  clmvi_c_type type;
  /* Of a private array whose lengths are all known. Any other counts as a pointer. */
  int dimensions;
  int64_t lengths[CLMVI_MAX_DIMENSIONS];
  bool is_constant; /* to the compiler too; then it has a `value` */
  clmvi_range value;
  struct clmvi_node *definition; /* of a function, whose result has the `type` */
  struct clmvi_variable *older;  /* while it is in scope: the next one in its bucket */

  /* From inspect.c and pointers.c. */
  bool escapes;    /* it can change where its name does not show */
  uint64_t tables; /* a bit for each param that it may point into */
  /* From trace.c: its first place among the values that the trace follows, plus 1; or 0. */
  int64_t slot;
} clmvi_variable;

/* The comments name the children. */
typedef enum clmvi_node_kind {
  CLMVI_NODE_LITERAL,   /* also a name that the body does not declare, such as M_PI */
  CLMVI_NODE_NAME,      /* of a variable */
  CLMVI_NODE_COUNTER,   /* CLMV_STEP, or CLMV_INDEX with its axis */
  CLMVI_NODE_READ,      /* NAME(...): the offsets */
  CLMVI_NODE_READ_AT,   /* NAME_at(...), or any read of a component: the offsets, and its indices */
  CLMVI_NODE_CALL,      /* the arguments */
  CLMVI_NODE_GROUP,     /* in parentheses */
  CLMVI_NODE_CAST,      /* the operand */
  CLMVI_NODE_UNARY,     /* of + - ! ~ */
  CLMVI_NODE_INCREMENT, /* of ++ --, before or after */
  CLMVI_NODE_ADDRESS,   /* of & */
  CLMVI_NODE_POINTEE,   /* of * */
  CLMVI_NODE_SUBSCRIPT, /* what is before the brackets, and what is in them */
  CLMVI_NODE_MEMBER,    /* what is before the . or -> */
  CLMVI_NODE_CHAIN,     /* operands with operators of one precedence between them */
  CLMVI_NODE_CHOICE,    /* the three of ?: */
  CLMVI_NODE_ASSIGNMENT, /* the target and the value */
  CLMVI_NODE_LIST,       /* initialisers in braces */
  CLMVI_NODE_DECLARATOR, /* of one variable: its initialiser, if it has one */
  CLMVI_NODE_STATEMENT,  /* an expression, or declarators, or nothing */
  CLMVI_NODE_BLOCK,      /* statements; it may be an expression too */
  CLMVI_NODE_IF,         /* the condition, and one or two statements */
  CLMVI_NODE_LOOP,       /* see clmvi_loop_parts */
  CLMVI_NODE_SWITCH,     /* the value and the statement */
  CLMVI_NODE_LABEL,      /* the statement */
  CLMVI_NODE_JUMP,       /* break, continue or goto */
  CLMVI_NODE_FUNCTION,   /* the declarators of its parameters, and its block */
  CLMVI_NODE_RETURN      /* the value, if there is one */
} clmvi_node_kind;

/* How much work a loop is, which decides whether it is unrolled. */
typedef enum clmvi_length {
  CLMVI_SHORT,
  CLMVI_LONG,
  CLMVI_TOO_LONG, /* to unroll */
  CLMVI_ENDLESS   /* for all that can be told */
} clmvi_length;

typedef struct clmvi_node {
  clmvi_node_kind kind;
  const clmvi_token *first; /* of its text */
  const clmvi_token *end;   /* the token after that */
  const clmvi_token *token; /* its name, operator or keyword */
  struct clmvi_node *parent;
  struct clmvi_node *child; /* the first */
  struct clmvi_node *next;  /* child of its parent */
  clmvi_c_type type;
  clmvi_variable
      *variable;    /* of a name or a declarator, or the function that is defined or called */
  int index;        /* of the array that is read, or of the counter */
  bool is_constant; /* to the compiler, so far as can be told */
  bool changes;     /* it or a node below assigns something */
  bool is_hinted;   /* a loop has a pragma or an attribute of the user's */
  /* The bounds of a literal's value. For any other node, those of the trace's latest visit. */
  int64_t low;
  int64_t high;

  /* From pointers.c. */
  uint64_t tables; /* those that the value may point into */
  uint64_t reads;  /* those that it reads through a pointer */
  /* From the trace. */
  bool is_visited;
  bool may_stray;      /* a subscript may be outside its array, for all that the trace can tell */
  clmvi_length length; /* of a loop, at its longest */
  bool moves;          /* its turns differ in their offsets or private subscripts */
} clmvi_node;

typedef struct clmvi_tree {
  const char *body;
  clmvi_node *root;
  clmvi_node *functions; /* that come before it, or NULL */
  /* Every node, each after its children. What is in a sizeof or a type is not below the root. */
  clmvi_node *nodes;
  size_t node_count;
  clmvi_variable *variables;
  size_t variable_count;
  clmvi_variable *marks; /* by which the trace follows whether each component is assigned */
  bool is_unstructured;  /* a goto, or a case within another statement, may jump anywhere */
} clmvi_tree;

/* Any but the body may be NULL. */
typedef struct clmvi_loop {
  clmvi_node *start;
  clmvi_node *condition;
  clmvi_node *increment;
  clmvi_node *body;
} clmvi_loop;

clmvi_loop clmvi_loop_parts(const clmvi_node *loop);

/* The node itself, or what is in its parentheses. */
static inline clmvi_node *clmvi_bare(clmvi_node *node) {
  while (node->kind == CLMVI_NODE_GROUP)
    node = node->child;
  return node;
}

/* The variable of which `node` is all or an element, or NULL. Counts the subscripts. */
clmvi_variable *clmvi_variable_under(clmvi_node *node, int *subscripts);

/* The numbers in what remains of a private array after so many subscripts. */
int64_t clmvi_numbers_in(const clmvi_variable *variable, int subscripts);

/* The number type of a value, which is opaque for a pointer. */
static inline clmv_type clmvi_number_of(const clmvi_node *node) {
  return node->type.levels > 0 ? CLMV_TYPE_OPAQUE : node->type.number;
}

/* The nearest node above that is not just parentheses, or NULL. */
const clmvi_node *clmvi_user_of(const clmvi_node *node);

/* Whether an & takes its address, so that it is not read. */
bool clmvi_is_addressed(const clmvi_node *node);

/* The table that a node reads by its own name, as in w[i], or NULL. */
const clmvi_variable *clmvi_table_subscripted(const clmvi_node *node);

#endif
