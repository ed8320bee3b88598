/**
 * Settings. {@link io.spillway.config.Setting} is the one table of them, {@link
 * io.spillway.config.Settings} holds checked values from any source (a URL, JNDI, a setter), and
 * the broker and the client each read a typed view of those.
 */
@NullMarked
package io.spillway.config;

import org.jspecify.annotations.NullMarked;
