package dev.hubcap.cli.config;

import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.logging.Filter;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The driver's own URL parser, kept from logging the URLs that it dislikes. */
final class QuietDriver {
  /** Only selects the driver; nothing connects to it. */
  private static final String ANY_URL = "jdbc:postgresql:any?password=";

  private static final List<Logger> LOGGERS =
      List.of(
          Logger.getLogger("org.postgresql.Driver"),
          Logger.getLogger("org.postgresql.util.PGPropertyUtil"));

  private QuietDriver() {}

  /** The URL's parts, or null if the driver would not take it. */
  static synchronized @Nullable Properties parseUrl(String url) {
    List<Filter> filters = LOGGERS.stream().map(Logger::getFilter).toList();
    LOGGERS.forEach(logger -> logger.setFilter(entry -> false));
    try {
      // Driver.parseURL by way of JDBC: naming the class needs annotations that we do not compile
      // with.
      Properties parts = new Properties();
      for (DriverPropertyInfo part :
          DriverManager.getDriver(ANY_URL).getPropertyInfo(url, noPassword())) {
        if (part.value != null) {
          parts.setProperty(part.name, part.value);
        }
      }
      // For a URL that it refuses, the driver answers with its defaults, which name no database.
      return parts.containsKey("PGDBNAME") ? parts : null;
    } catch (SQLException e) {
      throw new IllegalStateException("The PostgreSQL driver is not on the class path", e);
    } catch (RuntimeException e) {
      return null; // Some malformed host lists make it throw.
    } finally {
      for (int i = 0; i < LOGGERS.size(); i++) {
        LOGGERS.get(i).setFilter(filters.get(i));
      }
    }
  }

  /** With no password at all, the driver would go and read .pgpass. */
  private static Properties noPassword() {
    Properties defaults = new Properties();
    defaults.setProperty("password", "");
    return defaults;
  }
}
