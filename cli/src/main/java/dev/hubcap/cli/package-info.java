/** The hubcap command and the one-process mode. */
@NullMarked
package dev.hubcap.cli;

import org.jspecify.annotations.NullMarked;
