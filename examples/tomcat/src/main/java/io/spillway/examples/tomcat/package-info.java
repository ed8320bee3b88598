/**
 * A web application with an embedded broker. Its factory and queue are declared in {@code
 * META-INF/context.xml}, and Tomcat injects them.
 */
@NullMarked
package io.spillway.examples.tomcat;

import org.jspecify.annotations.NullMarked;
