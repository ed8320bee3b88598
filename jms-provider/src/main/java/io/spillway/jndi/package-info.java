/**
 * JNDI. {@link io.spillway.jndi.SpillwayInitialContextFactory} serves the connection factories and
 * destinations that a {@code jndi.properties} file names, and {@link
 * io.spillway.jndi.SpillwayObjectFactory} builds them for another provider, such as Tomcat's.
 */
@NullMarked
package io.spillway.jndi;

import org.jspecify.annotations.NullMarked;
