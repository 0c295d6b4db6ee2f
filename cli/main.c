/* The clmove program: its usage, and its table of commands. */
#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: clmove COMMAND [--device gpu|cpu|INDEX|NAME] [OPTION...]\n"
    "       clmove --help | --version\n"
    "\n"
    "  info      the devices, and the facts that planning uses\n"
    "  explain   the plan for dst = src.transpose(axes), both arrays in C order\n"
    "              --shape 64,128,3 [--axes 2,0,1] [--elem BYTES]\n"
    "              [--route NAME] [--device-shape gpu|cpu]\n"
    "  selftest  random copies, halos, stencils and uses of the kernel header, against plain "
    "loops\n"
    "              [--case TEXT] [--seed N] [--trials N] [--route NAME] [--device-shape gpu|cpu]\n"
    "  bench     speed, as a share of the device's limit\n"
    "              [--suite transpose|layout|rows|host|staging|header|halo|indexed|reductions|\n"
    "                       stencil|applications|unseen|scale|calls|planning|soak]\n"
    "              [--case TEXT] [--quick] [--json] [--no-baselines] [--route NAME]\n"
    "              [--device-shape gpu|cpu] [--transfer NAME] [--threads N]\n"
    "            and for the suites applications and unseen:\n"
    "              [--sweeps 'auto measure streamed,depth=2,tile=0x16x64,item=1x2x4']\n"
    "              [--shape 300,300,300] [--steps N] [--explain] [--build-only] [--shard K,N]\n"
    "            and for transpose and unseen: [--seed N] [--trials N]\n"
    "\n"
    "The device defaults to $CLMOVE_DEVICE, then to the first GPU, then to the first device.\n";

static const struct {
  const char *name;
  const char *options; /* their letters in support/options.c */
  int (*run)(const options *);
} COMMANDS[] = {
    {"info", "d", command_info},
    {"explain", "dsaerk", command_explain},
    {"selftest", "dxtrkc", command_selftest},
    {"bench", "ducqjnrkfhwspXbSxt", command_bench},
};

/* --device may also come before the command. Returns how many arguments it takes up there. */
static int device_arguments(const char *first) {
  if (strcmp(first, "--device") == 0)
    return 2;
  return strncmp(first, "--device=", strlen("--device=")) == 0;
}

int main(int count, char **arguments) {
  for (int i = 1; i < count; i++)
    if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0)
      return fputs(USAGE, stdout) < 0;
  if (count == 2 && strcmp(arguments[1], "--version") == 0)
    return printf("clmove %s\n", clmv_version()) < 0;
  if (count < 2) {
    fputs(USAGE, stderr);
    return EXIT_FAILURE;
  }
  const int before = device_arguments(arguments[1]);
  if (count > 1 + before) {
    char *command = arguments[1 + before];
    memmove(&arguments[2], &arguments[1], before * sizeof *arguments);
    arguments[1] = command;
  }
  for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++)
    if (strcmp(arguments[1], COMMANDS[i].name) == 0) {
      const options given = options_parse(count - 1, arguments + 1, COMMANDS[i].options);
      return COMMANDS[i].run(&given);
    }
  die("unknown command \"%s\"; try `clmove --help`", arguments[1]);
}
