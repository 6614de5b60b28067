/**
 * A deployment's rules, as commands need them: checked, given to the router, and applied to copies.
 */
@NullMarked
package dev.hubcap.cli.rules;

import org.jspecify.annotations.NullMarked;
