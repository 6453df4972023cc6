"""deploy.toml, as people write it."""

import tempfile
import unittest
from pathlib import Path

from templates import OWN_BACKENDS

from deploy import concurrency, settings
from deploy.config import Config
from stack.console import StackError
from stack.paths import ROOT
from stack.workspace import Workspace

BUILT = Workspace.read("debug")


def load(text):
    with tempfile.NamedTemporaryFile(suffix=".toml") as file:
        Path(file.name).write_bytes(text.encode())
        config = Config.load(Path(file.name))
    settings.check(config, BUILT)
    return config


class Loading(unittest.TestCase):
    def test_no_file_means_a_trial_by_sam(self):
        config = Config.parse({})
        self.assertEqual((config.name, config.tool, config.data["Size"]), ("stampede", "sam", "trial"))

    def test_the_example_is_a_production_deployment(self):
        self.assertEqual(load((ROOT / "infra" / "deploy.example.toml").read_text()).data["Size"], "production")

    def test_other_spellings_mean_the_same(self):
        clean = load('tool = "cdk"\n[data]\nNat = true\n[app]\nAllowedCountries = "CN,US"\nApiRate = 70\n')
        for countries in ('["CN", "US"]', '" CN, US "'):
            typed = f'\ufefftool = "CDK"\r\n[data]\r\nNat = "True"\r\n[app]\r\nAllowedCountries = {countries}\r\n'
            self.assertEqual(load(typed + 'ApiRate = "70"'), clean)

    def test_a_setting_may_be_spelled_like_a_parameter_and_a_parameter_like_a_setting(self):
        clean = load('[app]\nTimeZone = "Europe/Paris"\n[settings]\nBUYER_RATE = "2"\nTRUSTED_PROXIES = "::1,::2"')
        typed = load('[settings]\ntime_zone = "Europe/Paris"\nBuyerRate = 2\ntrusted-proxies = ["::1", "::2"]')
        self.assertEqual(typed, clean)

    def test_an_empty_list_is_no_setting(self):
        self.assertEqual(load("[settings]\nNOTICES_OFF = []"), load(""))

    def test_the_example_of_the_last_release_loads_and_reserves_as_much_as_it_did(self):
        config = load((ROOT / "infra" / "tests" / "released.toml").read_text())
        self.assertEqual((config.data["BackupDays"], config.settings), ("0", {}))
        self.assertEqual(concurrency.reserved_by(config), 400 + 11 * 40)

    def test_the_example_fits_the_default_quota_and_reserves_what_the_manual_says(self):
        reserved = concurrency.reserved_by(load((ROOT / "infra" / "deploy.example.toml").read_text()))
        self.assertLessEqual(reserved + concurrency.ALWAYS_UNRESERVED, 1000)
        self.assertIn(f"It reserves {reserved} of", (ROOT / "docs" / "capacity.md").read_text())

    def test_a_secret_setting_is_refused_and_not_repeated(self):
        with self.assertRaisesRegex(StackError, "STRIPE_SECRET_KEY holds a secret.*StripeSecretArn") as refusal:
            load("[settings]\nSTRIPE_SECRET_KEY = 'hunter2'")
        self.assertNotIn("hunter2", str(refusal.exception))

    def test_your_own_database_means_no_data_stack(self):
        self.assertIsNone(Config.parse({"app": OWN_BACKENDS}).data)

    def test_a_mistake_is_named_before_anything_is_built(self):
        mistakes = {
            "[app]\nMailform = 'a@example.com'": "Did you mean MailFrom",
            "Size = 'trial'": "no Size at the top",
            "app = 1": "must be a section",
            "name = 'my shop'": "name must be",
            "tool = 'terraform'": "sam or cdk",
            "[data]\nSize = 'big'": "trial or production",
            "[data]\nCacheDurability = 'sync'": "needs Size",
            "[app]\nQueueConcurrency = 1": "from 2 to 1000",
            "[app]\nApiRate = 1.5": "whole number",
            "[app]\nStripeSecretArn = 'arn:x'": "needs Nat",
            "[app]\nMailFrom = 'shop@example.com'": "needs a way to SES",
            "[app]\nDomainName = 'shop.example.com'": "needs CertificateArn",
            "[app]\nCertificateArn = 'arn:aws:acm:eu-west-1:1:certificate/1'": "us-east-1",
            "[app]\nDatabaseUrl = 'mysql://db/shop'": "also needs SubnetIds",
            "[app]\nTimeZone = 'Asia/Beijing'": "'Asia/Beijing' for TIME_ZONE",
            "[app]\nAllowedCountries = ['cn', 'UK']": "'UK' for ALLOWED_COUNTRIES",
            "[app]\nCurrency = 'jpy'": "'jpy' for CURRENCY",
            "[app]\nMessagingSecretArn = 'arn:x'": "needs Nat",
            "[settings]\nSMS_PROVIDER = 'aliyun'": "needs Nat",
            "[settings]\nDRAND_URL = 'https://drand.example.com'": "DRAND_URL needs Nat",
            "[settings]\nSMTP_URL = 'smtps://mail.example.com'": "needs Nat",
            "[data]\nNat = true\n[settings]\nSMTP_URL = 'smtps://a:b@mail.example.com'": "MessagingSecretArn",
            "[data]\nNat = true\n[settings]\nSMS_PROVIDER = 'hook'": "SMS_HOOK_URL is missing",
            "[settings]\nACCENT_COLOR = 'green'": "'green' for ACCENT_COLOR",
            "[settings]\nLOGO_URL = 'logo.png'": "'logo.png' for LOGO_URL",
            "[settings]\nLOGIN_METHODS = ['sms', 'email']": "LOGIN_METHODS has email.*MAIL_FROM",
            "[settings]\nBUYER_RAT = 2": "Did you mean BUYER_RATE",
            "[settings]\nBUYER_RATE = 0": "'0' for BUYER_RATE",
            "[settings]\nBUYER_RATE = 1\nbuyer_rate = 2": "BUYER_RATE is given twice",
            "[settings]\nBUYER_RATE = {a = 1}": "must be a text",
            "[settings]\nORDER_QUEUE_URL = 'https://example.com'": "the deployment decides it",
            "[settings]\nQUEUE_STORE = 'mysql'": "the deployment decides it",
            "[settings]\nSESSION_DAYS = 0": "'0' for SESSION_DAYS",
            "[settings]\nSERVICE_TIMEOUT_MS = 0": "'0' for SERVICE_TIMEOUT_MS",
            "[settings]\nMAIL_FROM = 'shop@example.com'": "needs a way to SES",
            "[app]\nCurrency = 'usd'\n[settings]\nCURRENCY = 'eur'": "twice, once as Currency",
            f"[settings]\nREDIS_PREFIX = '{'x' * 2000}'": "Lambda has room for",
            "[app\n": "line 1",
        }
        for text, cause in mistakes.items():
            with self.subTest(text), self.assertRaisesRegex(StackError, cause):
                load(text)

    def test_a_password_in_a_url_is_refused_and_not_repeated(self):
        with self.assertRaisesRegex(StackError, "DatabaseSecretArn") as refusal:
            load("[app]\nDatabaseUrl = 'mysql://shop:hunter2@db/shop'")
        self.assertNotIn("hunter2", str(refusal.exception))
