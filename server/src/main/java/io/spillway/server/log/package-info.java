/**
 * The log of the {@code spillway} command. Only this package knows Logback, which an application
 * that embeds a listener need not have.
 */
@NullMarked
package io.spillway.server.log;

import org.jspecify.annotations.NullMarked;
