"""Django's admin behind django-otp, and django-allauth in German with its own second step.

Arguments: the port. The environment holds PASSWORD and SEED; the database goes in the working folder.
"""

import base64
import os
import sys

import django
from django.conf import settings
from django.core.management import call_command

CONTRIB = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
CONTEXT = ["template.context_processors.request", "contrib.auth.context_processors.auth"]

settings.configure(
    DEBUG=True,
    SECRET_KEY=os.urandom(32).hex(),
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    LANGUAGE_CODE="de",
    LOGIN_REDIRECT_URL="/accounts/email/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
    INSTALLED_APPS=[
        *(f"django.contrib.{name}" for name in CONTRIB),
        *["django_otp", "django_otp.plugins.otp_static", "django_otp.plugins.otp_totp"],
        *["allauth", "allauth.account", "allauth.mfa"],
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django_otp.middleware.OTPMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "allauth.account.middleware.AccountMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    *(f"django.{name}" for name in CONTEXT),
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
urlpatterns: list[object] = []


def main() -> None:
    django.setup()
    # These can be imported only once Django is set up.
    from allauth.mfa.totp.internal.auth import TOTP
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.urls import include, path
    from django_otp.admin import OTPAdminSite

    admin.site.__class__ = OTPAdminSite
    urlpatterns.extend([path("admin/", admin.site.urls), path("accounts/", include("allauth.urls"))])
    call_command("migrate", verbosity=0)
    user = User.objects.create_superuser("ann", password=os.environ["PASSWORD"])
    user.staticdevice_set.create(name="backup")
    user.totpdevice_set.create(name="phone", key=base64.b32decode(os.environ["SEED"]).hex())
    TOTP.activate(user, os.environ["SEED"])
    call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False)


if __name__ == "__main__":
    main()
