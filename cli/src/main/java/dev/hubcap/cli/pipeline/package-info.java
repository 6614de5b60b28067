/** The parts of a deployment, hosted in this process or reached in another. */
@NullMarked
package dev.hubcap.cli.pipeline;

import org.jspecify.annotations.NullMarked;
