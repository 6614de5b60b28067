/** The schema registry server. */
@NullMarked
package dev.hubcap.registry;

import org.jspecify.annotations.NullMarked;
