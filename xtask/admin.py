"""Serve a Django admin with 350 users on loopback, and print its address: admin.py FOLDER."""

import sys
from pathlib import Path
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIServer, make_server

import django
from django.conf import settings

APPS = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
MIDDLEWARE = [
    "sessions.middleware.SessionMiddleware",
    "auth.middleware.AuthenticationMiddleware",
    "messages.middleware.MessageMiddleware",
]
CONTEXT = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
urlpatterns: list[Any] = []


class ThreadedServer(ThreadingMixIn, WSGIServer):
    """A browser opens connections that it may never use."""

    daemon_threads = True


def main() -> None:
    settings.configure(
        DEBUG=True,
        SECRET_KEY="for one benchmark",
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        INSTALLED_APPS=[f"django.contrib.{app}" for app in APPS],
        MIDDLEWARE=[f"django.contrib.{name}" for name in MIDDLEWARE],
        DATABASES={
            "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(sys.argv[1], "db")}
        },
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": CONTEXT},
            }
        ],
    )
    django.setup()

    # These need the settings.
    from django.contrib import admin
    from django.contrib.auth.models import Group, User
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import path

    call_command("migrate", verbosity=0)
    User.objects.create_superuser("user000", password="benchmark")
    users = [User(username=f"user{n:03}", is_staff=n % 7 == 0) for n in range(1, 350)]
    User.objects.bulk_create(users)
    Group.objects.bulk_create(Group(name=f"Crew {n}") for n in range(30))
    admin.site.get_model_admin(User).autocomplete_fields = ["groups"]
    urlpatterns.append(path("admin/", admin.site.urls))
    handler = StaticFilesHandler(get_wsgi_application())
    with make_server("127.0.0.1", 0, handler, server_class=ThreadedServer) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
