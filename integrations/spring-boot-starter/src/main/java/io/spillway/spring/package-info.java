/**
 * Auto-configuration for Spring Boot 3.5 and 4: a connection factory from the {@code spillway.*}
 * properties, and a health indicator. Boot's own JMS support builds the rest on that factory.
 */
@NullMarked
package io.spillway.spring;

import org.jspecify.annotations.NullMarked;
