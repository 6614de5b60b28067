/** The subcommands of hubcap: their arguments and their output. */
@NullMarked
package dev.hubcap.cli.commands;

import org.jspecify.annotations.NullMarked;
