"""`vingtun signing-keys`."""

import click

from service.auth.signing_keys import SigningKeys
from service.cli.parsing import Parsed
from service.cli.stores import open_service
from service.log.receipts import SigningKey, parse_key
from service.settings import Settings


@click.group("signing-keys")
def signing_keys() -> None:
    """List and withdraw the public keys that check receipts."""


@signing_keys.command("list")
def list_keys() -> None:
    """Print the keys that /v1/signing-keys gives, with the one in use first."""
    with open_service(Settings.from_env()) as service:
        click.echo("\n".join(service.signer.keys()))


@signing_keys.command()
@click.argument("key", type=Parsed(parse_key))
def withdraw(key: SigningKey) -> None:
    """Stop listing a key, for good, because its secret has leaked."""
    with open_service(Settings.from_env()) as service, service.durability.of_any_write():
        signer, stored = service.signer, SigningKeys(service.client)
        if key.text == signer.key:
            raise click.ClickException("That key is in use. Change VINGTUN_SECRET_KEY first.")
        if key.text not in {*signer.keys(), *stored.withdrawn()}:
            raise click.ClickException("There is no such key. See `vingtun signing-keys list`.")
        stored.withdraw(key.text)
    click.echo(f"Withdrew {key.id.hex()}. Remove it from wherever else you have published it.")
