/** The {@code spillway} command: one class for each subcommand, and what they have in common. */
@NullMarked
package io.spillway.server.cli;

import org.jspecify.annotations.NullMarked;
